namespace Countersign.Companion;

using System.Reflection;
using System.Security.AccessControl;

/// <summary>Which tables, reports and agents can be reached: lists them and finds one.</summary>
codeunit 77103 "Countersign Catalogue"
{
    Access = Internal;

    var
        Errors: Codeunit "Countersign Errors";
        Json: Codeunit "Countersign Json";
        Values: Codeunit "Countersign Values";
        NoTableErr: Label 'There is no table "%1" that the companion can open.', Comment = '%1 = id or name';
        NoReportErr: Label 'There is no report "%1" that makes a document.', Comment = '%1 = id or name';
        NoAgentErr: Label 'There is no agent "%1".', Comment = '%1 = id or name';

    procedure ListObjects(Request: JsonObject) Reply: JsonObject
    begin
        case Json.Choice(Request, 'kind', 'table report agent') of
            'table':
                Reply.Add('objects', ListTables());
            'report':
                Reply.Add('objects', ListReports());
            'agent':
                Reply.Add('objects', ListAgents());
        end;
    end;

    /// <summary>Opens the request's table, cut to the caller's security filters.</summary>
    procedure OpenTable(Request: JsonObject; var Row: RecordRef)
    begin
        OpenTableNo(FindTable(Json.RequiredText(Request, 'table')), Row);
    end;

    procedure OpenTableNo(TableNumber: Integer; var Row: RecordRef)
    begin
        Row.Open(TableNumber);
        Row.SecurityFiltering(SecurityFilter::Filtered);
    end;

    procedure FindReport(IdOrName: Text): Integer
    var
        ReportMetadata: Record "Report Metadata";
        ObjectId: Integer;
    begin
        if IsId(IdOrName, ObjectId) then
            ReportMetadata.SetRange(ID, ObjectId)
        else
            ReportMetadata.SetRange(Name, CopyStr(IdOrName, 1, MaxStrLen(ReportMetadata.Name)));
        KeepReachableReports(ReportMetadata);
        if ReportMetadata.FindFirst() then
            if (ReportMetadata.ID = ObjectId) or (ReportMetadata.Name = IdOrName) then
                exit(ReportMetadata.ID);
        Errors.NotFound(StrSubstNo(NoReportErr, IdOrName));
    end;

    procedure FindAgent(IdOrName: Text): Guid
    var
        User: Record User;
    begin
        KeepAgents(User);
        if User.FindSet() then
            repeat
                if (Values.GuidText(User."User Security ID") = LowerCase(IdOrName)) or (Format(User."User Name") = IdOrName) then
                    exit(User."User Security ID");
            until User.Next() = 0;
        Errors.NotFound(StrSubstNo(NoAgentErr, IdOrName));
    end;

    procedure Entry(Id: Text; Name: Text; Title: Text) Described: JsonObject
    begin
        Described.Add('id', Id);
        Described.Add('name', Name);
        Described.Add('caption', Title);
    end;

    local procedure FindTable(IdOrName: Text): Integer
    var
        TableMetadata: Record "Table Metadata";
        ObjectId: Integer;
    begin
        if IsId(IdOrName, ObjectId) then
            TableMetadata.SetRange(ID, ObjectId)
        else
            TableMetadata.SetRange(Name, CopyStr(IdOrName, 1, MaxStrLen(TableMetadata.Name)));
        KeepReachableTables(TableMetadata);
        if TableMetadata.FindFirst() then
            if (TableMetadata.ID = ObjectId) or (TableMetadata.Name = IdOrName) then
                exit(TableMetadata.ID);
        Errors.NotFound(StrSubstNo(NoTableErr, IdOrName));
    end;

    local procedure IsId(IdOrName: Text; var ObjectId: Integer): Boolean
    begin
        if DelChr(IdOrName, '=', '0123456789') = '' then
            exit(Evaluate(ObjectId, IdOrName, 9));
    end;

    local procedure ListTables() Entries: JsonArray
    var
        TableMetadata: Record "Table Metadata";
    begin
        KeepReachableTables(TableMetadata);
        if TableMetadata.FindSet() then
            repeat
                Entries.Add(Entry(Format(TableMetadata.ID, 0, 9), TableMetadata.Name, TableMetadata.Caption));
            until TableMetadata.Next() = 0;
    end;

    local procedure ListReports() Entries: JsonArray
    var
        ReportMetadata: Record "Report Metadata";
    begin
        KeepReachableReports(ReportMetadata);
        if ReportMetadata.FindSet() then
            repeat
                Entries.Add(Entry(Format(ReportMetadata.ID, 0, 9), ReportMetadata.Name, ReportMetadata.Caption));
            until ReportMetadata.Next() = 0;
    end;

    local procedure ListAgents() Entries: JsonArray
    var
        User: Record User;
    begin
        KeepAgents(User);
        if User.FindSet() then
            repeat
                Entries.Add(Entry(Values.GuidText(User."User Security ID"), User."User Name", User."Full Name"));
            until User.Next() = 0;
    end;

    local procedure KeepReachableTables(var TableMetadata: Record "Table Metadata")
    begin
        // In a group of their own, so that they add to a filter on the id and do not replace it.
        TableMetadata.FilterGroup(2);
        TableMetadata.SetFilter(ID, '<%1', 2000000000);
        TableMetadata.SetRange(TableType, TableMetadata.TableType::Normal);
        TableMetadata.SetFilter(ObsoleteState, '<>%1', TableMetadata.ObsoleteState::Removed);
        TableMetadata.FilterGroup(0);
    end;

    // A processing-only report prints nothing and exists to change data.
    local procedure KeepReachableReports(var ReportMetadata: Record "Report Metadata")
    begin
        ReportMetadata.SetRange(ProcessingOnly, false);
    end;

    // Every agent is a user, and unlike the Agent table, User is known to be open to cloud extensions.
    local procedure KeepAgents(var User: Record User)
    begin
        User.SetRange("License Type", User."License Type"::Agent);
    end;
}
