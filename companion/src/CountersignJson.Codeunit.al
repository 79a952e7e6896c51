namespace Countersign.Companion;

/// <summary>Takes requests apart, with errors that name the property at fault.</summary>
codeunit 77102 "Countersign Json"
{
    Access = Internal;

    var
        Errors: Codeunit "Countersign Errors";
        NotJsonErr: Label 'The request must be a JSON object.';
        MissingErr: Label 'The property "%1" is required.', Comment = '%1 = property';
        NotScalarErr: Label '"%1" must be a string, a number or a boolean.', Comment = '%1 = JSON path';
        NotObjectErr: Label '"%1" must be an object.', Comment = '%1 = JSON path';
        NotListErr: Label '"%1" must be a list.', Comment = '%1 = JSON path';
        CountErr: Label '"%1" must have 1 to %2 entries.', Comment = '%1 = property, %2 = limit';
        LengthErr: Label '"%1" must have 1 to %2 characters.', Comment = '%1 = property, %2 = limit';
        RangeErr: Label '"%1" must be a whole number from %2 to %3.', Comment = '%1 = property, %2 and %3 = limits';
        ChoiceErr: Label '"%1" must be one of: %2.', Comment = '%1 = property, %2 = choices';

    procedure Parse(Content: Text) Parsed: JsonObject
    begin
        if not Parsed.ReadFrom(Content) then
            Errors.Invalid(NotJsonErr);
    end;

    procedure Print(Source: JsonObject) Content: Text
    begin
        Source.WriteTo(Content);
    end;

    procedure Required(Source: JsonObject; Name: Text) Token: JsonToken
    begin
        if not Source.Get(Name, Token) then
            Errors.Invalid(StrSubstNo(MissingErr, Name));
    end;

    procedure RequiredText(Source: JsonObject; Name: Text): Text
    begin
        exit(ToText(Required(Source, Name)));
    end;

    procedure OptionalText(Source: JsonObject; Name: Text): Text
    begin
        if Source.Contains(Name) then
            exit(RequiredText(Source, Name));
    end;

    procedure BoundedText(Source: JsonObject; Name: Text; Longest: Integer) Content: Text
    begin
        Content := RequiredText(Source, Name);
        if (Content = '') or (StrLen(Content) > Longest) then
            Errors.Invalid(StrSubstNo(LengthErr, Name, Longest));
    end;

    procedure BoundedInteger(Source: JsonObject; Name: Text; Least: Integer; Most: Integer) Number: Integer
    begin
        if Evaluate(Number, RequiredText(Source, Name), 9) then
            if (Number >= Least) and (Number <= Most) then
                exit(Number);
        Errors.Invalid(StrSubstNo(RangeErr, Name, Least, Most));
    end;

    /// <param name="Choices">The words that are allowed, with spaces between them.</param>
    procedure Choice(Source: JsonObject; Name: Text; Choices: Text) Chosen: Text
    begin
        Chosen := RequiredText(Source, Name);
        if not Choices.Split(' ').Contains(Chosen) then
            Errors.Invalid(StrSubstNo(ChoiceErr, Name, Choices.Replace(' ', ', ')));
    end;

    procedure OptionalList(Source: JsonObject; Name: Text) Entries: JsonArray
    var
        Token: JsonToken;
    begin
        if not Source.Get(Name, Token) then
            exit(Entries);
        if not Token.IsArray() then
            Errors.Invalid(StrSubstNo(NotListErr, Token.Path()));
        exit(Token.AsArray());
    end;

    procedure BoundedList(Source: JsonObject; Name: Text; Most: Integer) Entries: JsonArray
    begin
        Entries := OptionalList(Source, Name);
        if (Entries.Count() = 0) or (Entries.Count() > Most) then
            Errors.Invalid(StrSubstNo(CountErr, Name, Most));
    end;

    procedure ToObject(Token: JsonToken): JsonObject
    begin
        if not Token.IsObject() then
            Errors.Invalid(StrSubstNo(NotObjectErr, Token.Path()));
        exit(Token.AsObject());
    end;

    procedure ToText(Token: JsonToken): Text
    begin
        if Token.IsValue() then
            if not Token.AsValue().IsNull() then
                exit(Token.AsValue().AsText());
        Errors.Invalid(StrSubstNo(NotScalarErr, Token.Path()));
    end;
}
