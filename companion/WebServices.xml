<?xml version="1.0" encoding="UTF-8"?>
<ExportedData>
  <TenantWebServiceCollection>
    <TenantWebService>
      <ObjectType>CodeUnit</ObjectType>
      <ObjectID>77100</ObjectID>
      <ServiceName>Countersign</ServiceName>
      <Published>true</Published>
    </TenantWebService>
  </TenantWebServiceCollection>
</ExportedData>
