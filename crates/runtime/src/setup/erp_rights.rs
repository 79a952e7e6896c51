//! Keeps what Business Central says of each user in the configuration. So the gate needs no request
//! for it, every node has the same, and the history shows what held when.

use std::collections::BTreeSet;

use countersign_config::{Config, ErpRights, Rights};
use countersign_erp::UsersRights;
use countersign_policy::known_tables;
use rust_decimal::Decimal;

use super::Setup;
use crate::Result;

impl Setup {
    /// Adds a version only if something has changed. If it fails, what was read last stays in force.
    pub async fn read_rights_from_erp(&self) -> Result<()> {
        let deployment = self.node.deployment().await?;
        let config = deployment.config();
        let wanted = config.rights_from_erp;
        if wanted == Default::default() {
            return Ok(());
        }
        let tables = BTreeSet::from_iter(known_tables(config).into_values());
        let mut found = Vec::new();
        for connection in config.connections.keys() {
            found.push(
                deployment
                    .erp
                    .users_rights(connection, wanted, &tables, self.node.store.now())
                    .await?,
            );
        }
        let learning = self.learn(|config| {
            if config.rights_from_erp == wanted {
                learn(config, &found);
            }
        });
        learning.await.map(drop)
    }
}

fn learn(config: &mut Config, found: &[UsersRights]) {
    let address = |name: &str| config.users[name].email.as_ref().map(|it| it.to_lowercase());
    let user_at = |wanted: Option<String>| {
        config.users.keys().find(|it| wanted.is_some() && address(it) == wanted).cloned()
    };
    for name in config.users.keys() {
        let companies = &mut config.learned.entry(name.clone()).or_default().companies;
        companies.clear();
        for (company, rights) in found.iter().filter_map(|it| it.get(&address(name)?)).flatten() {
            let ErpRights { approver, substitute, .. } = rights.clone();
            let rights = ErpRights {
                approver: user_at(approver),
                substitute: user_at(substitute),
                ..rights.clone()
            };
            companies.entry(company.clone()).and_modify(|it| narrow(it, &rights)).or_insert(rights);
        }
    }
}

/// A copy of an environment has companies of the same names, and the stricter of the two holds.
fn narrow(kept: &mut ErpRights, other: &ErpRights) {
    let held = |it: &ErpRights, table: &str| {
        ["0", table]
            .iter()
            .filter_map(|table| it.tables.get(*table))
            .fold(Rights::NONE, |all, it| all | *it)
    };
    let tables = kept.tables.keys().chain(other.tables.keys());
    let both =
        |table: &String| (table.clone(), held(kept, table) - (Rights::ALL - held(other, table)));
    kept.tables = tables.map(both).collect();
    let lower = |one: Option<Decimal>, other| [one, other].into_iter().flatten().min();
    kept.sales_limit = lower(kept.sales_limit, other.sales_limit);
    kept.purchase_limit = lower(kept.purchase_limit, other.purchase_limit);
}
