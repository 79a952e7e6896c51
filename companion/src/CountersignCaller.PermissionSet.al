namespace Countersign.Companion;

using System.Reflection;

/// <summary>Lets a user call the web service. It grants no business data, report or agent.</summary>
permissionset 77100 "Countersign Caller"
{
    Assignable = true;
    Caption = 'Countersign web service';
    Permissions =
        codeunit "Countersign Agent Tasks" = X,
        codeunit "Countersign Catalogue" = X,
        codeunit "Countersign Errors" = X,
        codeunit "Countersign Filters" = X,
        codeunit "Countersign Json" = X,
        codeunit "Countersign Reader" = X,
        codeunit "Countersign Reports" = X,
        codeunit "Countersign Schema" = X,
        codeunit "Countersign Service" = X,
        codeunit "Countersign Values" = X,
        codeunit "Countersign Writer" = X,
        tabledata "Field" = R,
        tabledata "Report Metadata" = R,
        tabledata "Table Metadata" = R;
}
