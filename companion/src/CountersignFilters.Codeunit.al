namespace Countersign.Companion;

/// <summary>
/// Turns structured conditions into native filters. A value is never read as filter syntax: one
/// that cannot be quoted is left out, which lets more records through and never fewer.
/// </summary>
codeunit 77106 "Countersign Filters"
{
    Access = Internal;

    var
        Errors: Codeunit "Countersign Errors";
        Json: Codeunit "Countersign Json";
        Values: Codeunit "Countersign Values";
        LiveInQuotesTok: Label '*?@''%', Locked = true;
        RepeatedErr: Label 'The field "%1" has two filters. Put its conditions in one.', Comment = '%1 = field';

    procedure Apply(var Row: RecordRef; var TableSchema: Codeunit "Countersign Schema"; Filters: JsonArray)
    var
        Column: FieldRef;
        Token: JsonToken;
        Seen: List of [Text];
        Name: Text;
    begin
        foreach Token in Filters do begin
            Name := Json.RequiredText(Json.ToObject(Token), 'field');
            if Seen.Contains(Name) then
                Errors.Invalid(StrSubstNo(RepeatedErr, Name));
            Seen.Add(Name);
            Column := Row.Field(TableSchema.NumberOf(Row, Name));
            ApplyToField(Column, Token.AsObject());
        end;
    end;

    local procedure ApplyToField(var Column: FieldRef; FieldFilter: JsonObject)
    var
        Conditions: JsonArray;
        Token: JsonToken;
        Joiner: Text;
        Operator: Text;
        Spelling: Text;
        Term: Text;
        Expression: Text;
        Lifted: Boolean;
    begin
        Joiner := '&';
        if FieldFilter.Contains('join') then
            if Json.Choice(FieldFilter, 'join', 'and or') = 'or' then
                Joiner := '|';

        Conditions := Json.BoundedList(FieldFilter, 'conditions', 200);
        foreach Token in Conditions do begin
            Operator := Json.Choice(Json.ToObject(Token), 'operator', Operators(Column));
            Spelling := Json.RequiredText(Token.AsObject(), 'value');
            if (Conditions.Count() = 1) and (Operator = 'eq') and Fits(Column, Spelling) then begin
                SetExactly(Column, Spelling);
                exit;
            end;

            if Values.IsFreeText(Column) then
                Term := QuoteText(Column, Operator, Spelling)
            else
                Term := QuoteTyped(Column, Spelling);
            if Term <> '' then
                Expression += Joiner + Symbol(Operator) + Term
            else
                if Joiner = '|' then
                    Lifted := true;
        end;

        if not Lifted then
            Column.SetFilter(CopyStr(Expression, 2));
    end;

    local procedure Operators(Column: FieldRef): Text
    begin
        if Values.IsFreeText(Column) then
            exit('eq ne gt ge lt le contains startswith endswith');
        if Values.TypeName(Column) in ['integer', 'decimal', 'date', 'timestamp'] then
            exit('eq ne gt ge lt le');
        exit('eq ne');
    end;

    local procedure Symbol(Operator: Text): Text
    begin
        case Operator of
            'ne':
                exit('<>');
            'gt':
                exit('>');
            'ge':
                exit('>=');
            'lt':
                exit('<');
            'le':
                exit('<=');
        end;
    end;

    /// <returns>Blank where no quoting keeps the text literal.</returns>
    local procedure QuoteText(Column: FieldRef; Operator: Text; Spelling: Text): Text
    begin
        if DelChr(Spelling, '=', LiveInQuotesTok) <> Spelling then
            exit('');
        if Operator in ['contains', 'endswith'] then
            Spelling := '*' + Spelling;
        if Operator in ['contains', 'startswith'] then
            Spelling += '*';
        if Fits(Column, Spelling) then
            exit('''' + Spelling + '''');
    end;

    // The platform spells the value, so that it reads it back in the session's language and region.
    local procedure QuoteTyped(var Column: FieldRef; Spelling: Text): Text
    begin
        SetExactly(Column, Spelling);
        exit(Column.GetFilter());
    end;

    local procedure SetExactly(var Column: FieldRef; Spelling: Text)
    var
        Parsed: Variant;
    begin
        Values.Parse(Column, Spelling, Parsed);
        Column.SetRange(Parsed);
    end;

    local procedure Fits(Column: FieldRef; Spelling: Text): Boolean
    begin
        exit((not Values.IsFreeText(Column)) or (StrLen(Spelling) <= Column.Length()));
    end;
}
