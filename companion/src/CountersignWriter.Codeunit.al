namespace Countersign.Companion;

/// <summary>Creates, modifies and deletes records in one transaction, through their own validation.</summary>
codeunit 77108 "Countersign Writer"
{
    Access = Internal;

    trigger OnRun()
    begin
        WriteAll();
    end;

    var
        Catalogue: Codeunit "Countersign Catalogue";
        Errors: Codeunit "Countersign Errors";
        Json: Codeunit "Countersign Json";
        TableSchema: Codeunit "Countersign Schema";
        Values: Codeunit "Countersign Values";
        Operations: JsonArray;
        Stored: JsonArray;
        // Each operation's record; blank for a create that has yet to run.
        Targets: List of [RecordId];
        // The operation at work, from 0. It outlives an error, and so can name the culprit.
        Current: Integer;
        // The current operation's changes: the fields in order, and their values.
        Changed: List of [Integer];
        Spellings: Dictionary of [Integer, Text];
        KeyErr: Label '"key" must hold the key fields of "%1" and no others.', Comment = '%1 = table';
        NoRecordErr: Label 'The table "%1" has no record with that key.', Comment = '%1 = table';
        StaleErr: Label 'The record has changed since it was read. Read it again.';
        NotEditableErr: Label 'The field "%1" cannot be written.', Comment = '%1 = field';
        RepeatedErr: Label 'The field "%1" is given twice.', Comment = '%1 = field';
        RenameErr: Label 'The field "%1" is part of the key, and records are not renamed.', Comment = '%1 = field';
        SourceErr: Label '"copy" must name an earlier operation whose record still exists.';

    procedure Prepare(Request: JsonObject)
    begin
        Operations := Json.BoundedList(Request, 'operations', 1000);
    end;

    procedure Outcome() Reply: JsonObject
    begin
        Reply.Add('records', Stored);
    end;

    procedure RaiseFailure(Caught: Text)
    begin
        Errors.InOperation(Current, Caught);
    end;

    // A Commit in some table's trigger would otherwise leave half of the operations stored.
    [CommitBehavior(CommitBehavior::Ignore)]
    local procedure WriteAll()
    begin
        // Etags are all compared first, because writing a line often touches its header.
        for Current := 0 to Operations.Count() - 1 do
            Targets.Add(LockTarget());
        for Current := 0 to Operations.Count() - 1 do
            case CurrentAction() of
                'create':
                    CreateRecord();
                'modify':
                    ModifyRecord();
                'delete':
                    DeleteRecord();
            end;
        for Current := 0 to Operations.Count() - 1 do
            ReadBack();
    end;

    local procedure Operation(): JsonObject
    var
        Token: JsonToken;
    begin
        Operations.Get(Current, Token);
        exit(Json.ToObject(Token));
    end;

    local procedure CurrentAction(): Text
    begin
        exit(Json.Choice(Operation(), 'action', 'create modify delete'));
    end;

    local procedure LockTarget() Target: RecordId
    var
        Row: RecordRef;
        KeyValues: JsonObject;
        Parsed: Variant;
        Number: Integer;
    begin
        if CurrentAction() = 'create' then
            exit(Target);

        Catalogue.OpenTable(Operation(), Row);
        KeyValues := Json.ToObject(Json.Required(Operation(), 'key'));
        if KeyValues.Keys().Count() <> TableSchema.KeyNumbers(Row).Count() then
            Errors.Invalid(StrSubstNo(KeyErr, Row.Name()));
        foreach Number in TableSchema.KeyNumbers(Row) do begin
            Values.Parse(Row.Field(Number), Json.RequiredText(KeyValues, TableSchema.NameOf(Row, Number)), Parsed);
            Row.Field(Number).Value(Parsed);
        end;

        Row.ReadIsolation(IsolationLevel::UpdLock);
        if not Row.Find('=') then
            Errors.NotFound(StrSubstNo(NoRecordErr, Row.Name()));
        if TableSchema.ETag(Row) <> Json.RequiredText(Operation(), 'etag') then
            Errors.Stale(StaleErr);
        exit(Row.RecordId());
    end;

    // Key, insert, then the rest, as on a page: many triggers expect the record to exist.
    local procedure CreateRecord()
    var
        Row: RecordRef;
        InKey: List of [Integer];
        Rest: List of [Integer];
        Number: Integer;
    begin
        Catalogue.OpenTable(Operation(), Row);
        ClearChanges();
        CollectCopies(Row);
        CollectValues(Row);

        Row.Init();
        InKey := TableSchema.KeyNumbers(Row);
        foreach Number in Changed do
            if InKey.Contains(Number) then
                ValidateField(Row, Number)
            else
                Rest.Add(Number);
        NumberLine(Row, InKey);
        Row.Insert(true);

        foreach Number in Rest do
            ValidateField(Row, Number);
        if Rest.Count() > 0 then
            Row.Modify(true);
        Targets.Set(Current + 1, Row.RecordId());
    end;

    local procedure ModifyRecord()
    var
        Row: RecordRef;
        Number: Integer;
    begin
        GetOwnRecord(Row);
        ClearChanges();
        CollectValues(Row);
        foreach Number in TableSchema.KeyNumbers(Row) do
            if Changed.Contains(Number) then
                Errors.Invalid(StrSubstNo(RenameErr, TableSchema.NameOf(Row, Number)));

        foreach Number in Changed do
            ValidateField(Row, Number);
        Row.Modify(true);
    end;

    local procedure DeleteRecord()
    var
        Row: RecordRef;
    begin
        GetOwnRecord(Row);
        Row.Delete(true);
    end;

    local procedure ReadBack()
    var
        Row: RecordRef;
        Result: JsonObject;
        Absent: JsonValue;
        Number: Integer;
    begin
        if not GetRecordOf(Current, Row) then begin
            Absent.SetValueToNull();
            Stored.Add(Absent);
            exit;
        end;

        Result := TableSchema.NewRecord(Row);
        foreach Number in TableSchema.AllNumbers(Row) do
            if Row.Field(Number).Class() = FieldClass::Normal then
                TableSchema.AddField(Result, Row, Number)
            else
                // A sum over a table that the caller may not read must not undo a permitted write.
                if not TryAddField(Result, Row, Number) then
                    ClearLastError();
        Stored.Add(Result);
    end;

    [TryFunction]
    local procedure TryAddField(var Result: JsonObject; var Row: RecordRef; Number: Integer)
    begin
        TableSchema.AddField(Result, Row, Number);
    end;

    local procedure GetOwnRecord(var Row: RecordRef)
    begin
        if not GetRecordOf(Current, Row) then
            Errors.NotFound(StrSubstNo(NoRecordErr, Row.Name()));
    end;

    local procedure GetRecordOf(Index: Integer; var Row: RecordRef): Boolean
    var
        Target: RecordId;
    begin
        Target := Targets.Get(Index + 1);
        Catalogue.OpenTableNo(Target.TableNo(), Row);
        exit(Row.Get(Target));
    end;

    // Pages number their lines (AutoSplitKey); tables do not.
    local procedure NumberLine(var Row: RecordRef; InKey: List of [Integer])
    var
        Siblings: RecordRef;
        LineField: Integer;
        Number: Integer;
        Highest: Integer;
    begin
        LineField := InKey.Get(InKey.Count());
        if Changed.Contains(LineField) or (TableSchema.NameOf(Row, LineField) <> 'Line_No') then
            exit;
        if Row.Field(LineField).Type() <> FieldType::Integer then
            exit;

        Catalogue.OpenTableNo(Row.Number(), Siblings);
        Siblings.ReadIsolation(IsolationLevel::UpdLock);
        foreach Number in InKey do
            if Number <> LineField then
                Siblings.Field(Number).SetRange(Row.Field(Number).Value());
        if Siblings.FindLast() then
            Highest := Siblings.Field(LineField).Value();
        Row.Field(LineField).Validate(Highest + 10000);
    end;

    local procedure ValidateField(var Row: RecordRef; Number: Integer)
    var
        Parsed: Variant;
    begin
        Values.Parse(Row.Field(Number), Spellings.Get(Number), Parsed);
        Row.Field(Number).Validate(Parsed);
    end;

    local procedure ClearChanges()
    begin
        Clear(Changed);
        Clear(Spellings);
    end;

    local procedure CollectCopies(var Row: RecordRef)
    var
        Token: JsonToken;
    begin
        foreach Token in Json.OptionalList(Operation(), 'copy') do
            Collect(Row, Json.ToObject(Token), CopiedValue(Json.ToObject(Token)));
    end;

    local procedure CollectValues(var Row: RecordRef)
    var
        Token: JsonToken;
    begin
        foreach Token in Json.OptionalList(Operation(), 'values') do
            Collect(Row, Json.ToObject(Token), Json.RequiredText(Json.ToObject(Token), 'value'));
    end;

    local procedure Collect(var Row: RecordRef; Change: JsonObject; Spelling: Text)
    var
        Name: Text;
        Number: Integer;
    begin
        Name := Json.RequiredText(Change, 'field');
        Number := TableSchema.NumberOf(Row, Name);
        if not TableSchema.IsEditable(Row, Number) then
            Errors.Invalid(StrSubstNo(NotEditableErr, Name));
        if Changed.Contains(Number) then
            Errors.Invalid(StrSubstNo(RepeatedErr, Name));
        Changed.Add(Number);
        Spellings.Add(Number, Spelling);
    end;

    local procedure CopiedValue(Link: JsonObject): Text
    var
        Source: RecordRef;
    begin
        if not GetRecordOf(Json.BoundedInteger(Link, 'operation', 0, Current - 1), Source) then
            Errors.Invalid(SourceErr);
        exit(Values.ToText(TableSchema.Calculated(Source, TableSchema.NumberOf(Source, Json.RequiredText(Link, 'from')))));
    end;
}
