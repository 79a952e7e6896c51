namespace Countersign.Companion;

/// <summary>Reads one page of a table, in primary key order.</summary>
codeunit 77107 "Countersign Reader"
{
    Access = Internal;

    var
        Errors: Codeunit "Countersign Errors";
        Json: Codeunit "Countersign Json";
        TableSchema: Codeunit "Countersign Schema";
        CursorErr: Label '"after" must be the "next" of an earlier page of this table.';

    procedure ReadPage(Request: JsonObject) Reply: JsonObject
    var
        Catalogue: Codeunit "Countersign Catalogue";
        Filters: Codeunit "Countersign Filters";
        Row: RecordRef;
        Rows: JsonArray;
        Wanted: List of [Integer];
        PageSize: Integer;
        Position: Text;
        More: Boolean;
    begin
        PageSize := 1000;
        if Request.Contains('pageSize') then
            PageSize := Json.BoundedInteger(Request, 'pageSize', 1, 5000);

        Catalogue.OpenTable(Request, Row);
        Row.ReadIsolation(IsolationLevel::ReadCommitted);
        Wanted := WantedFields(Row, Json.OptionalList(Request, 'fields'));
        LoadOnly(Row, Wanted);
        Filters.Apply(Row, TableSchema, Json.OptionalList(Request, 'filters'));

        More := FindFirstAfter(Row, Json.OptionalText(Request, 'after'));
        while More and (Rows.Count() < PageSize) do begin
            Rows.Add(ToRecord(Row, Wanted));
            if Rows.Count() = PageSize then
                Position := Row.GetPosition(false);
            More := Row.Next() <> 0;
        end;

        Reply.Add('value', Rows);
        if More then
            Reply.Add('next', Position);
    end;

    local procedure WantedFields(var Row: RecordRef; Names: JsonArray) Wanted: List of [Integer]
    var
        Token: JsonToken;
        Number: Integer;
    begin
        if Names.Count() = 0 then
            exit(TableSchema.AllNumbers(Row));
        Wanted := TableSchema.KeyNumbers(Row);
        foreach Token in Names do begin
            Number := TableSchema.NumberOf(Row, Json.ToText(Token));
            if not Wanted.Contains(Number) then
                Wanted.Add(Number);
        end;
    end;

    // System fields are always loaded, and FlowFields cannot be.
    local procedure LoadOnly(var Row: RecordRef; Wanted: List of [Integer])
    var
        Number: Integer;
    begin
        Row.SetLoadFields(TableSchema.KeyNumbers(Row).Get(1));
        foreach Number in Wanted do
            if TableSchema.IsEditable(Row, Number) then
                Row.AddLoadFields(Number);
    end;

    local procedure FindFirstAfter(var Row: RecordRef; Position: Text): Boolean
    begin
        if Position = '' then
            exit(Row.Find('-'));
        if not TrySetPosition(Row, Position) then
            Errors.Invalid(CursorErr);
        exit(Row.Find('>'));
    end;

    [TryFunction]
    local procedure TrySetPosition(var Row: RecordRef; Position: Text)
    begin
        Row.SetPosition(Position);
    end;

    local procedure ToRecord(var Row: RecordRef; Wanted: List of [Integer]) Result: JsonObject
    var
        Number: Integer;
    begin
        Result := TableSchema.NewRecord(Row);
        foreach Number in Wanted do
            TableSchema.AddField(Result, Row, Number);
    end;
}
