namespace Countersign.Companion;

using System.Reflection;

/// <summary>A table as the contract sees it: its fields' names, its key and its records.</summary>
codeunit 77105 "Countersign Schema"
{
    Access = Internal;

    var
        Errors: Codeunit "Countersign Errors";
        Values: Codeunit "Countersign Values";
        LoadedTable: Integer;
        Numbers: List of [Integer];
        NameByNumber: Dictionary of [Integer, Text];
        NumberByName: Dictionary of [Text, Integer];
        WordCharactersTok: Label 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789', Locked = true;
        NoFieldErr: Label 'The table "%1" has no field "%2". DescribeTable lists its fields.', Comment = '%1 = table, %2 = field';

    procedure Describe(Request: JsonObject) Reply: JsonObject
    var
        Catalogue: Codeunit "Countersign Catalogue";
        Row: RecordRef;
        KeyNames: JsonArray;
        Described: JsonArray;
        Number: Integer;
    begin
        Catalogue.OpenTable(Request, Row);
        foreach Number in KeyNumbers(Row) do
            KeyNames.Add(NameOf(Row, Number));
        foreach Number in AllNumbers(Row) do
            Described.Add(DescribeField(Row, Number));

        Reply := Catalogue.Entry(Format(Row.Number(), 0, 9), Row.Name(), Row.Caption());
        Reply.Add('key', KeyNames);
        Reply.Add('fields', Described);
    end;

    procedure AllNumbers(var Row: RecordRef) All: List of [Integer]
    begin
        Load(Row);
        All.AddRange(Numbers);
    end;

    procedure KeyNumbers(var Row: RecordRef) InKey: List of [Integer]
    var
        PrimaryKey: KeyRef;
        Index: Integer;
    begin
        PrimaryKey := Row.KeyIndex(1);
        for Index := 1 to PrimaryKey.FieldCount() do
            InKey.Add(PrimaryKey.FieldIndex(Index).Number());
    end;

    procedure NameOf(var Row: RecordRef; Number: Integer): Text
    begin
        Load(Row);
        exit(NameByNumber.Get(Number));
    end;

    procedure NumberOf(var Row: RecordRef; Name: Text) Number: Integer
    begin
        Load(Row);
        if not NumberByName.Get(Name, Number) then
            Errors.Invalid(StrSubstNo(NoFieldErr, Row.Name(), Name));
    end;

    /// <summary>Stored in the table and not kept by the platform: only such a field can be written.</summary>
    procedure IsEditable(var Row: RecordRef; Number: Integer): Boolean
    begin
        exit((Row.Field(Number).Class() = FieldClass::Normal) and (Number < Row.SystemIdNo()));
    end;

    procedure ETag(var Row: RecordRef): Text
    begin
        // Field 0 is the database's row version.
        exit('W/"' + Format(Row.Field(0).Value(), 0, 9) + '"');
    end;

    procedure NewRecord(var Row: RecordRef) Result: JsonObject
    begin
        Result.Add('@odata.etag', ETag(Row));
    end;

    procedure AddField(var Result: JsonObject; var Row: RecordRef; Number: Integer)
    begin
        Result.Add(NameOf(Row, Number), Values.ToJson(Calculated(Row, Number)));
    end;

    procedure Calculated(var Row: RecordRef; Number: Integer) Column: FieldRef
    begin
        Column := Row.Field(Number);
        if Column.Class() = FieldClass::FlowField then
            Column.CalcField();
    end;

    local procedure DescribeField(var Row: RecordRef; Number: Integer) Described: JsonObject
    var
        Column: FieldRef;
    begin
        Column := Row.Field(Number);
        Described.Add('number', Number);
        Described.Add('name', NameOf(Row, Number));
        Described.Add('caption', Column.Caption());
        Described.Add('type', Values.TypeName(Column));
        if Values.IsFreeText(Column) then
            Described.Add('length', Column.Length());
        if Column.Type() = FieldType::Option then
            Described.Add('members', Values.Members(Column));
        Described.Add('editable', IsEditable(Row, Number));
    end;

    local procedure Load(var Row: RecordRef)
    var
        Definition: Record "Field";
    begin
        if LoadedTable = Row.Number() then
            exit;
        Clear(Numbers);
        Clear(NameByNumber);
        Clear(NumberByName);

        Definition.SetRange(TableNo, Row.Number());
        Definition.SetFilter("No.", '>0');
        Definition.SetRange(Enabled, true);
        Definition.SetFilter(Class, '<>%1', Definition.Class::FlowFilter);
        Definition.SetFilter(ObsoleteState, '<>%1', Definition.ObsoleteState::Removed);
        if Definition.FindSet() then
            repeat
                if Definition."No." = Row.SystemIdNo() then
                    Register(Definition."No.", 'SystemId')
                else
                    if Values.TypeName(Row.Field(Definition."No.")) <> '' then
                        Register(Definition."No.", Identifier(Definition.FieldName));
            until Definition.Next() = 0;
        LoadedTable := Row.Number();
    end;

    local procedure Register(Number: Integer; Name: Text)
    begin
        while NumberByName.ContainsKey(Name) do
            Name += '_' + Format(Number, 0, 9);
        Numbers.Add(Number);
        NameByNumber.Add(Number, Name);
        NumberByName.Add(Name, Number);
    end;

    local procedure Identifier(Source: Text) Name: Text
    var
        Character: Text;
        Index: Integer;
    begin
        Source := Source.Replace('%', ' Percent ');
        for Index := 1 to StrLen(Source) do begin
            Character := CopyStr(Source, Index, 1);
            if StrPos(WordCharactersTok, Character) > 0 then
                Name += Character
            else
                if not Name.EndsWith('_') then
                    Name += '_';
        end;
        Name := DelChr(Name, '<>', '_');
        if DelChr(CopyStr(Name, 1, 1), '=', '0123456789') = '' then
            Name := '_' + Name;
    end;
}
