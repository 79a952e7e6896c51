//! AI agents that work in Microsoft Dynamics 365 Business Central under rules that code enforces.
