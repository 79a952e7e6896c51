namespace Countersign.Companion;

using System.Text;
using System.Utilities;

/// <summary>Runs a report from its request page XML and returns the document.</summary>
codeunit 77109 "Countersign Reports"
{
    Access = Internal;

    var
        Errors: Codeunit "Countersign Errors";
        Json: Codeunit "Countersign Json";
        NoDocumentErr: Label 'The report gave no document. Check its filters, and that it has a layout for this format. %1', Comment = '%1 = the report''s own error, if any';

    procedure Render(Request: JsonObject) Reply: JsonObject
    var
        Base64Convert: Codeunit "Base64 Convert";
        Catalogue: Codeunit "Countersign Catalogue";
        TempBlob: Codeunit "Temp Blob";
        Output: OutStream;
        Content: InStream;
        ReportId: Integer;
        Saved: Boolean;
    begin
        ReportId := Catalogue.FindReport(Json.RequiredText(Request, 'report'));
        TempBlob.CreateOutStream(Output);
        ClearLastError();
        Saved := Report.SaveAs(ReportId, Json.OptionalText(Request, 'parameters'), OutputFormat(Request), Output);
        if not (Saved and TempBlob.HasValue()) then
            Errors.Refused(StrSubstNo(NoDocumentErr, GetLastErrorText()));

        TempBlob.CreateInStream(Content);
        Reply.Add('content', Base64Convert.ToBase64(Content));
    end;

    local procedure OutputFormat(Request: JsonObject): ReportFormat
    begin
        case Json.Choice(Request, 'format', 'pdf excel word html xml') of
            'pdf':
                exit(ReportFormat::Pdf);
            'excel':
                exit(ReportFormat::Excel);
            'word':
                exit(ReportFormat::Word);
            'html':
                exit(ReportFormat::Html);
            'xml':
                exit(ReportFormat::Xml);
        end;
    end;
}
