namespace Countersign.Companion;

/// <summary>Field values to and from the contract's forms, which no language or region changes.</summary>
codeunit 77104 "Countersign Values"
{
    Access = Internal;

    var
        Errors: Codeunit "Countersign Errors";
        BlankDateTok: Label '0001-01-01', Locked = true;
        BlankTimestampTok: Label '0001-01-01T00:00:00Z', Locked = true;
        TimeFormatTok: Label '<Hours24,2><Filler Character,0>:<Minutes,2>:<Seconds,2><Second dec.><Comma,.>', Locked = true;
        WrongFormErr: Label 'The value for "%1" is not a valid %2.', Comment = '%1 = field, %2 = type';
        TooLongErr: Label 'The value for "%1" is longer than %2 characters.', Comment = '%1 = field, %2 = length';

    /// <returns>Blank for a type that the contract leaves out.</returns>
    procedure TypeName(Column: FieldRef): Text
    begin
        case Column.Type() of
            FieldType::Boolean:
                exit('boolean');
            FieldType::Integer, FieldType::BigInteger, FieldType::Duration:
                exit('integer');
            FieldType::Decimal:
                exit('decimal');
            FieldType::Text, FieldType::Code, FieldType::Option, FieldType::Time, FieldType::DateFormula, FieldType::RecordId:
                exit('text');
            FieldType::Date:
                exit('date');
            FieldType::DateTime:
                exit('timestamp');
            FieldType::Guid:
                exit('guid');
        end;
    end;

    procedure IsFreeText(Column: FieldRef): Boolean
    begin
        exit(Column.Type() in [FieldType::Text, FieldType::Code]);
    end;

    procedure Members(Column: FieldRef) Names: JsonArray
    var
        Seen: List of [Text];
        Index: Integer;
    begin
        // Gaps in an option string are members with the same blank name.
        for Index := 1 to Column.EnumValueCount() do
            if not Seen.Contains(Column.GetEnumValueName(Index)) then begin
                Seen.Add(Column.GetEnumValueName(Index));
                Names.Add(Column.GetEnumValueName(Index));
            end;
    end;

    procedure GuidText(Id: Guid): Text
    begin
        exit(LowerCase(Format(Id, 0, 4)));
    end;

    procedure ToJson(Column: FieldRef) Result: JsonValue
    var
        Flag: Boolean;
        Whole: Integer;
    begin
        case Column.Type() of
            FieldType::Boolean:
                begin
                    Flag := Column.Value();
                    Result.SetValue(Flag);
                end;
            FieldType::Integer:
                begin
                    Whole := Column.Value();
                    Result.SetValue(Whole);
                end;
            else
                Result.SetValue(ToText(Column));
        end;
    end;

    procedure ToText(Column: FieldRef): Text
    var
        Span: Duration;
        Milliseconds: BigInteger;
    begin
        case Column.Type() of
            FieldType::Option:
                exit(MemberName(Column));
            FieldType::Guid:
                exit(GuidText(Column.Value()));
            FieldType::Date:
                exit(DateText(Column.Value()));
            FieldType::DateTime:
                exit(TimestampText(Column.Value()));
            FieldType::Time:
                exit(TimeText(Column.Value()));
            FieldType::Duration:
                begin
                    Span := Column.Value();
                    Milliseconds := Span;
                    exit(Format(Milliseconds, 0, 9));
                end;
            else
                exit(Format(Column.Value(), 0, 9));
        end;
    end;

    /// <summary>Errors never quote the value, which may belong to a field hidden from the model.</summary>
    procedure Parse(Column: FieldRef; Spelling: Text; var Parsed: Variant)
    begin
        if IsFreeText(Column) then begin
            if StrLen(Spelling) > Column.Length() then
                Errors.Invalid(StrSubstNo(TooLongErr, Column.Name(), Column.Length()));
            Parsed := Spelling;
        end else
            if not Convert(Column, Spelling, Parsed) then
                Errors.Invalid(StrSubstNo(WrongFormErr, Column.Name(), Column.Type()));
    end;

    local procedure Convert(Column: FieldRef; Spelling: Text; var Parsed: Variant) Valid: Boolean
    var
        Formula: DateFormula;
        Reference: RecordId;
        Flag: Boolean;
        Whole: Integer;
        Large: BigInteger;
        Span: Duration;
        Amount: Decimal;
        Day: Date;
        Moment: DateTime;
        Clock: Time;
        Id: Guid;
    begin
        // Evaluate reads no text as zero, which would turn a missing amount into a real one.
        if (Spelling = '') and (TypeName(Column) <> 'text') then
            exit(false);

        Valid := true;
        case Column.Type() of
            FieldType::Boolean:
                begin
                    Valid := Evaluate(Flag, LowerCase(Spelling), 9);
                    Parsed := Flag;
                end;
            FieldType::Integer:
                begin
                    Valid := Evaluate(Whole, Spelling, 9);
                    Parsed := Whole;
                end;
            FieldType::BigInteger:
                begin
                    Valid := Evaluate(Large, Spelling, 9);
                    Parsed := Large;
                end;
            FieldType::Duration:
                begin
                    Valid := Evaluate(Large, Spelling, 9);
                    Span := Large;
                    Parsed := Span;
                end;
            FieldType::Decimal:
                begin
                    Valid := Evaluate(Amount, Spelling, 9);
                    Parsed := Amount;
                end;
            FieldType::Option:
                begin
                    Valid := FindMember(Column, Spelling, Whole);
                    Parsed := Whole;
                end;
            FieldType::Date:
                begin
                    if Spelling <> BlankDateTok then
                        Valid := Evaluate(Day, Spelling, 9);
                    Parsed := Day;
                end;
            FieldType::DateTime:
                begin
                    if Spelling <> BlankTimestampTok then
                        Valid := Evaluate(Moment, Spelling, 9);
                    Parsed := Moment;
                end;
            FieldType::Time:
                begin
                    if Spelling <> '' then
                        Valid := Evaluate(Clock, Spelling, 9);
                    Parsed := Clock;
                end;
            FieldType::DateFormula:
                begin
                    if Spelling <> '' then
                        Valid := Evaluate(Formula, Spelling, 9);
                    Parsed := Formula;
                end;
            FieldType::RecordId:
                begin
                    if Spelling <> '' then
                        Valid := Evaluate(Reference, Spelling, 9);
                    Parsed := Reference;
                end;
            FieldType::Guid:
                begin
                    Valid := Evaluate(Id, Spelling);
                    Parsed := Id;
                end;
        end;
    end;

    local procedure MemberName(Column: FieldRef): Text
    var
        Ordinal: Integer;
        Index: Integer;
    begin
        Ordinal := Column.Value();
        for Index := 1 to Column.EnumValueCount() do
            if Column.GetEnumValueOrdinal(Index) = Ordinal then
                exit(Column.GetEnumValueName(Index));
        exit(Format(Ordinal, 0, 9));
    end;

    local procedure FindMember(Column: FieldRef; Name: Text; var Ordinal: Integer): Boolean
    var
        Index: Integer;
    begin
        for Index := 1 to Column.EnumValueCount() do
            if Column.GetEnumValueName(Index) = Name then begin
                Ordinal := Column.GetEnumValueOrdinal(Index);
                exit(true);
            end;
    end;

    local procedure DateText(Day: Date): Text
    begin
        if Day = 0D then
            exit(BlankDateTok);
        exit(Format(NormalDate(Day), 0, 9));
    end;

    local procedure TimestampText(Moment: DateTime): Text
    begin
        if Moment = 0DT then
            exit(BlankTimestampTok);
        exit(Format(Moment, 0, 9));
    end;

    local procedure TimeText(Clock: Time): Text
    begin
        if Clock <> 0T then
            exit(Format(Clock, 0, TimeFormatTok));
    end;
}
