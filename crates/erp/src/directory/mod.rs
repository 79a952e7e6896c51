//! What a connection offers: its companies, and the object behind each tool.

mod browse;
mod cache;
mod users;

use std::sync::Arc;

use countersign_books::calendar::Calendar;
use countersign_books::sources::{STANDARD, Source, WEB_SERVICES};
use countersign_books::views::View;
use countersign_config::{ToolSettings, ToolType};
use countersign_odata::{Action, EntitySet, Field, Metadata};
use countersign_policy::{Address, Company, Object};
use countersign_table::Kind;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use self::browse::Definition;
pub use self::browse::Discovered;
use self::cache::Cache;
pub use self::users::UsersRights;
use crate::companion::{self, Listed, Listing, TableDescription};
use crate::connection::{Call, Connection, XML};
use crate::{Cause, Coverage, Profile, path, task};

/// Sets that are in no company, and so are no business data.
const OUTSIDE_COMPANIES: [&str; 5] =
    ["companies", "Company", "entityDefinitions", "subscriptions", "apicategoryroutes"];

#[derive(Default)]
pub struct Directory {
    /// By identity: users see different companies.
    companies: Cache<Vec<Company>>,
    /// This and the next, by the service's path.
    metadata: Cache<Metadata>,
    definitions: Cache<Vec<Definition>>,
    /// This and the next, by company and name.
    tables: Cache<TableDescription>,
    listings: Cache<Vec<Listed>>,
    /// By route. That a tenant lacks one is remembered too.
    optional_routes: Cache<Option<Arc<Metadata>>>,
    /// This and the next two, by company and identity.
    pub calendars: Cache<Calendar>,
    pub profiles: Cache<Profile>,
    pub coverage: Cache<Coverage>,
}

impl Directory {
    /// They depend on who is signed in.
    pub fn forget_companies(&self) {
        self.companies.clear();
    }

    pub fn clear(&self) {
        let Self {
            companies,
            metadata,
            definitions,
            tables,
            listings,
            optional_routes,
            calendars,
            profiles,
            coverage,
        } = self;
        companies.clear();
        metadata.clear();
        definitions.clear();
        tables.clear();
        listings.clear();
        optional_routes.clear();
        calendars.clear();
        profiles.clear();
        coverage.clear();
    }
}

#[derive(Deserialize)]
struct Page<T> {
    value: Vec<T>,
    #[serde(rename = "@odata.nextLink")]
    next_link: Option<String>,
}

#[derive(Deserialize)]
struct ListedCompany {
    #[serde(alias = "Id")]
    id: String,
    #[serde(alias = "Name")]
    name: String,
}

impl Connection {
    pub async fn companies(self: &Arc<Self>, user: &str) -> Result<Arc<Vec<Company>>, Cause> {
        self.directory.companies.get(self.identity(user), self, user, Self::list_companies).await
    }

    async fn list_companies(self: Arc<Self>, user: String) -> Result<Vec<Company>, Cause> {
        let listed: Vec<ListedCompany> = match self.all("api/v2.0/companies", &user).await {
            // On premises, APIs can be off while web services are on.
            Err(error) if error.refusal().is_some_and(|it| it.status == 405) => {
                self.all("ODataV4/Company", &user).await.map_err(|_| error)?
            }
            listed => listed?,
        };
        Ok(listed.into_iter().map(|ListedCompany { id, name }| Company { id, name }).collect())
    }

    /// The company named, or else the connection's, or else the only one.
    pub async fn company(
        self: &Arc<Self>,
        name: Option<&str>,
        user: &str,
    ) -> Result<Company, Cause> {
        let companies = self.companies(user).await?;
        let name = name.or(self.settings.company.as_deref());
        let found = match name {
            Some(name) => companies.iter().find(|company| company.is(name)),
            None => companies.first().filter(|_| companies.len() == 1),
        };
        let names = || companies.iter().map(|company| company.name.clone()).collect();
        found.cloned().ok_or_else(|| match name {
            Some(name) => Cause::NotFound { noun: "company", name: name.into(), choices: names() },
            None => Cause::NoCompany(names()),
        })
    }

    pub async fn resolve(
        self: &Arc<Self>,
        company: Option<&str>,
        service_name: &str,
        tool: &ToolSettings,
        user: &str,
    ) -> Result<Object, Cause> {
        let company = self.company(company, user).await?;
        let name = tool.object(service_name);
        let id_or_name = tool.object_id.map_or_else(|| name.to_owned(), |id| id.to_string());
        let (address, set, metadata) = match tool.kind {
            ToolType::ApiPage => {
                let metadata = self.api_metadata(tool.route(), user).await?;
                let set =
                    sets(&metadata).find(|set| set.name == name).cloned().ok_or_else(|| {
                        Cause::not_found("API page", name, sets(&metadata).map(|set| &*set.name))
                    })?;
                (Address::Api { route: tool.route().to_owned() }, set, metadata)
            }
            ToolType::WebService => {
                let metadata = self.metadata(path::WEB_SERVICES, user).await?;
                let (address, set) = web_service(&metadata, name)?;
                (address, set, metadata)
            }
            ToolType::Table => {
                let table = self.table(&company, &id_or_name, user).await?;
                (Address::Table { id: table.id.clone() }, table.set.clone(), Arc::default())
            }
            ToolType::Report if tool.is_sql_report() => (
                Address::Report { id: id_or_name },
                without_records(name, Vec::new()),
                Arc::default(),
            ),
            ToolType::Report => {
                let Listed { id, name, .. } =
                    self.listed(&company, "report", &id_or_name, user).await?;
                (Address::Report { id }, without_records(&name, Vec::new()), Arc::default())
            }
            ToolType::BcAgent => {
                let Listed { id, name, .. } = self.listed(&company, "agent", name, user).await?;
                let start = Action {
                    name: Object::START_TASK.to_owned(),
                    parameters: vec![Field { nullable: false, ..Field::new("task", Kind::Text) }],
                    returns_value: false,
                };
                (Address::Agent { id }, without_records(&name, vec![start]), Arc::default())
            }
            ToolType::Books => {
                let unknown =
                    || Cause::not_found("accounting view", name, View::ALL.map(View::name));
                let view = View::named(name).ok_or_else(unknown)?;
                (
                    Address::Books(view),
                    Arc::new(view.set()),
                    self.api_metadata(STANDARD, user).await?,
                )
            }
            ToolType::Agent | ToolType::Mcp => return Err(not_in_business_central()),
        };
        Ok(Object { connection: self.name.clone(), company, address, set, metadata })
    }

    /// `source` in the company of `beside`, if the tenant has it.
    pub async fn source(
        self: &Arc<Self>,
        beside: &Object,
        Source { route, set }: Source,
        user: &str,
    ) -> Result<Option<Object>, Cause> {
        if route == STANDARD && (beside.is_standard() || beside.view().is_some()) {
            return Ok(beside.sibling(set));
        }
        if route == WEB_SERVICES {
            let metadata = self.metadata(path::WEB_SERVICES, user).await?;
            return Ok(
                Object { address: Address::WebService, metadata, ..beside.clone() }.sibling(set)
            );
        }
        let load = |connection: Arc<Self>, user: String| async move {
            match connection.api_metadata(route, &user).await {
                Err(Cause::NoRoute(_)) => Ok(None),
                metadata => metadata.map(Some),
            }
        };
        let metadata = self.directory.optional_routes.get(route, self, user, load).await?;
        Ok(Option::clone(&metadata).and_then(|metadata| {
            let address = Address::Api { route: route.to_owned() };
            Object { address, metadata, ..beside.clone() }.sibling(set)
        }))
    }

    async fn api_metadata(
        self: &Arc<Self>,
        route: &str,
        user: &str,
    ) -> Result<Arc<Metadata>, Cause> {
        self.metadata(&path::api(route), user).await.map_err(|error| match error.refusal() {
            Some(refusal) if refusal.status == 404 => Cause::NoRoute(route.to_owned()),
            _ => error,
        })
    }

    async fn metadata(self: &Arc<Self>, service: &str, user: &str) -> Result<Arc<Metadata>, Cause> {
        let load = |connection: Arc<Self>, user: String| {
            let call = Call { accept: XML, ..Call::get(format!("{service}/$metadata")) };
            async move {
                let xml = connection.text(&user, &call).await?;
                task::decode(xml, |xml| Metadata::parse(xml).map_err(Cause::unreadable)).await
            }
        };
        self.directory.metadata.get(service, self, user, load).await
    }

    async fn table(
        self: &Arc<Self>,
        company: &Company,
        table: &str,
        user: &str,
    ) -> Result<Arc<TableDescription>, Cause> {
        let load = |connection: Arc<Self>, user: String| {
            let (company, request) = (company.clone(), json!({"table": table}));
            async move { connection.ask_companion(&company, "DescribeTable", &request, &user).await }
        };
        let key = format!("{} {table}", company.id);
        match self.directory.tables.get(&key, self, user, load).await {
            Err(error) if error.refusal().is_some_and(|it| it.code == "Countersign.NotFound") => {
                // The list of tables gives the error that names the nearest.
                self.listed(company, "table", table, user).await.and(Err(error))
            }
            described => described,
        }
    }

    async fn listing(
        self: &Arc<Self>,
        company: &Company,
        kind: &str,
        user: &str,
    ) -> Result<Arc<Vec<Listed>>, Cause> {
        let load = |connection: Arc<Self>, user: String| {
            let (company, request) = (company.clone(), json!({"kind": kind}));
            async move {
                let Listing { objects } =
                    connection.ask_companion(&company, "ListObjects", &request, &user).await?;
                Ok(objects)
            }
        };
        let key = format!("{} {kind}", company.id);
        self.directory.listings.get(&key, self, user, load).await
    }

    async fn listed(
        self: &Arc<Self>,
        company: &Company,
        kind: &'static str,
        id_or_name: &str,
        user: &str,
    ) -> Result<Listed, Cause> {
        let all = self.listing(company, kind, user).await?;
        let found = all.iter().find(|it| it.id == id_or_name || it.name == id_or_name).cloned();
        found.ok_or_else(|| Cause::not_found(kind, id_or_name, all.iter().map(|it| &*it.name)))
    }

    /// Every page of a list that describes the service, and holds no business data.
    async fn all<T: DeserializeOwned + Send + 'static>(
        &self,
        path: &str,
        user: &str,
    ) -> Result<Vec<T>, Cause> {
        const MOST_PAGES: usize = 1_000;
        let mut all = Vec::new();
        let mut call = Call::get(path.to_owned());
        for _ in 0..MOST_PAGES {
            let json = self.text(user, &call).await?;
            let page: Page<T> = task::decode(json, |json| Ok(serde_json::from_str(json)?)).await?;
            all.extend(page.value);
            let Some(link) = page.next_link else { return Ok(all) };
            call = Call::follow(link);
        }
        Err(Cause::unreadable("its pages never end"))
    }
}

fn sets(metadata: &Metadata) -> impl Iterator<Item = &Arc<EntitySet>> {
    metadata.sets.values().filter(|set| !OUTSIDE_COMPANIES.contains(&&*set.name))
}

/// The companion's procedures are left out: as a codeunit, it would pass by every table's rules.
fn procedures(metadata: &Metadata) -> impl Iterator<Item = &Action> {
    let is_companion = |name: &str| name.rsplit_once('_').is_some_and(|it| it.0 == companion::NAME);
    metadata.unbound_actions.iter().filter(move |action| !is_companion(&action.name))
}

/// Pages and queries, then codeunits.
fn web_service_names(metadata: &Metadata) -> Vec<&str> {
    let codeunits = procedures(metadata).filter_map(|action| Some(action.name.rsplit_once('_')?.0));
    let mut codeunits: Vec<&str> = codeunits.collect();
    codeunits.sort_unstable();
    codeunits.dedup();
    sets(metadata).map(|set| &*set.name).chain(codeunits).collect()
}

fn web_service(metadata: &Metadata, name: &str) -> Result<(Address, Arc<EntitySet>), Cause> {
    if let Some(set) = sets(metadata).find(|set| set.name == name) {
        return Ok((Address::WebService, set.clone()));
    }
    let own = |action: &Action| {
        let procedure = action.name.strip_prefix(name)?.strip_prefix('_')?;
        Some(Action { name: procedure.to_owned(), ..action.clone() })
    };
    let actions: Vec<Action> = procedures(metadata).filter_map(own).collect();
    if actions.is_empty() {
        return Err(Cause::not_found("web service", name, web_service_names(metadata)));
    }
    Ok((Address::Codeunit, without_records(name, actions)))
}

fn without_records(name: &str, actions: Vec<Action>) -> Arc<EntitySet> {
    let (name, type_name) = (name.to_owned(), name.to_owned());
    Arc::new(EntitySet { name, type_name, actions, ..EntitySet::default() })
}

fn not_in_business_central() -> Cause {
    Cause::Impossible("Agent and MCP tools are not objects in Business Central.".to_owned())
}
