namespace Countersign.Companion;

/// <summary>
/// The web service `Countersign`, as CONTRACT.md describes it. Every procedure here that is not
/// local is published, and its parameter's name is part of the wire format.
/// </summary>
codeunit 77100 "Countersign Service"
{
    var
        Json: Codeunit "Countersign Json";

    procedure Version(request: Text): Text
    var
        Reply: JsonObject;
    begin
        Reply.Add('contract', 1);
        exit(Json.Print(Reply));
    end;

    procedure ListObjects(request: Text): Text
    var
        Catalogue: Codeunit "Countersign Catalogue";
    begin
        exit(Json.Print(Catalogue.ListObjects(Json.Parse(request))));
    end;

    procedure DescribeTable(request: Text): Text
    var
        TableSchema: Codeunit "Countersign Schema";
    begin
        exit(Json.Print(TableSchema.Describe(Json.Parse(request))));
    end;

    procedure ReadTable(request: Text): Text
    var
        Reader: Codeunit "Countersign Reader";
    begin
        exit(Json.Print(Reader.ReadPage(Json.Parse(request))));
    end;

    procedure WriteTables(request: Text): Text
    var
        Writer: Codeunit "Countersign Writer";
    begin
        Writer.Prepare(Json.Parse(request));
        // A conditional Run is one transaction whose error can be caught. A try function would
        // catch the error too, but would not roll back.
        if not Writer.Run() then
            Writer.RaiseFailure(GetLastErrorText());
        exit(Json.Print(Writer.Outcome()));
    end;

    procedure RunReport(request: Text): Text
    var
        ReportRunner: Codeunit "Countersign Reports";
    begin
        exit(Json.Print(ReportRunner.Render(Json.Parse(request))));
    end;

    procedure StartAgentTask(request: Text): Text
    var
        AgentTasks: Codeunit "Countersign Agent Tasks";
    begin
        exit(Json.Print(AgentTasks.Start(Json.Parse(request))));
    end;

    procedure GetAgentTask(request: Text): Text
    var
        AgentTasks: Codeunit "Countersign Agent Tasks";
    begin
        exit(Json.Print(AgentTasks.Progress(Json.Parse(request))));
    end;
}
