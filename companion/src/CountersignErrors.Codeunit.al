namespace Countersign.Companion;

/// <summary>Raises errors behind the untranslated prefixes that the client recognises.</summary>
codeunit 77101 "Countersign Errors"
{
    Access = Internal;

    var
        PrefixTok: Label 'Countersign.', Locked = true;
        CodedErr: Label '%1%2: %3', Locked = true;
        OperationTok: Label 'operation %1: %2', Locked = true;

    procedure Invalid(Cause: Text)
    begin
        Raise('Invalid', Cause);
    end;

    procedure NotFound(Cause: Text)
    begin
        Raise('NotFound', Cause);
    end;

    procedure Stale(Cause: Text)
    begin
        Raise('Stale', Cause);
    end;

    procedure Refused(Cause: Text)
    begin
        Raise('Refused', Cause);
    end;

    /// <summary>Raises a caught error again, naming the operation. Ours keep their code.</summary>
    procedure InOperation(Index: Integer; Caught: Text)
    var
        Coded: Text;
        Colon: Integer;
    begin
        if not Caught.StartsWith(PrefixTok) then
            Refused(StrSubstNo(OperationTok, Index, Caught));
        Coded := CopyStr(Caught, StrLen(PrefixTok) + 1);
        Colon := StrPos(Coded, ': ');
        Raise(CopyStr(Coded, 1, Colon - 1), StrSubstNo(OperationTok, Index, CopyStr(Coded, Colon + 2)));
    end;

    local procedure Raise(ErrorCode: Text; Cause: Text)
    begin
        Error(CodedErr, PrefixTok, ErrorCode, Cause);
    end;
}
