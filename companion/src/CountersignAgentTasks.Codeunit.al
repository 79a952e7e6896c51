namespace Countersign.Companion;

using System.Agents;
using System.Security.AccessControl;

/// <summary>Hands a task to a Business Central agent, once, and reports on it.</summary>
codeunit 77110 "Countersign Agent Tasks"
{
    Access = Internal;

    var
        AgentTaskApi: Codeunit "Agent Task";
        Catalogue: Codeunit "Countersign Catalogue";
        Errors: Codeunit "Countersign Errors";
        Json: Codeunit "Countersign Json";
        NoMessageErr: Label '"message" must say what the agent is to do.';

    procedure Start(Request: JsonObject): JsonObject
    var
        AgentUser: Record User;
        Builder: Codeunit "Agent Task Builder";
        AgentId: Guid;
        Title: Text[150];
        Instruction: Text;
    begin
        AgentId := Catalogue.FindAgent(Json.RequiredText(Request, 'agent'));
        Title := CopyStr(Json.BoundedText(Request, 'title', MaxStrLen(Title)), 1, MaxStrLen(Title));
        Instruction := Json.RequiredText(Request, 'message');
        if Instruction = '' then
            Errors.Invalid(NoMessageErr);

        // Two calls with one external id queue on this lock, so the second finds the first's task.
        AgentUser.ReadIsolation(IsolationLevel::UpdLock);
        AgentUser.Get(AgentId);
        if not AgentTaskApi.TaskExists(AgentId, ExternalId(Request)) then begin
            Builder.Initialize(AgentId, Title);
            Builder.SetExternalId(ExternalId(Request));
            Builder.AddTaskMessage(CopyStr(UserId(), 1, 250), Instruction);
            Builder.Create();
        end;
        exit(Progress(Request));
    end;

    procedure Progress(Request: JsonObject) Reply: JsonObject
    var
        AgentTask: Record "Agent Task";
        AgentId: Guid;
        Found: Boolean;
    begin
        AgentId := Catalogue.FindAgent(Json.RequiredText(Request, 'agent'));
        Found := AgentTaskApi.TaskExists(AgentId, ExternalId(Request));
        Reply.Add('found', Found);
        if not Found then
            exit(Reply);

        AgentTask := AgentTaskApi.GetTaskByExternalId(AgentId, ExternalId(Request));
        Reply.Add('status', StatusName(AgentTask.Status));
        Reply.Add('completed', AgentTaskApi.IsTaskCompleted(AgentTask));
        Reply.Add('stopped', AgentTaskApi.IsTaskStopped(AgentTask));
        Reply.Add('needsAttention', AgentTask."Needs Attention");
        Reply.Add('messages', OutputMessages(AgentTask.ID));
    end;

    local procedure ExternalId(Request: JsonObject) Id: Text[250]
    begin
        Id := CopyStr(Json.BoundedText(Request, 'externalId', MaxStrLen(Id)), 1, MaxStrLen(Id));
    end;

    local procedure StatusName(Status: Enum "Agent Task Status"): Text
    begin
        exit(Status.Names().Get(Status.Ordinals().IndexOf(Status.AsInteger())));
    end;

    local procedure OutputMessages(TaskId: BigInteger) Texts: JsonArray
    var
        TaskMessage: Record "Agent Task Message";
        AgentMessage: Codeunit "Agent Message";
    begin
        TaskMessage.SetCurrentKey(SystemCreatedAt);
        TaskMessage.SetRange("Task ID", TaskId);
        TaskMessage.SetRange(Type, TaskMessage.Type::Output);
        TaskMessage.SetFilter(Status, '<>%1', TaskMessage.Status::Discarded);
        if TaskMessage.FindSet() then
            repeat
                Texts.Add(AgentMessage.GetText(TaskMessage));
            until TaskMessage.Next() = 0;
    end;
}
