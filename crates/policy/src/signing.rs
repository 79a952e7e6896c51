//! What a rule demands of whoever signs a proposal. The gate and the list of deciders both go by this.

use countersign_config::{ApprovalRule, Rights};
use countersign_journal::{Approvers, Layer, Plan, Proposal, Signature, Stake};
use countersign_table::{Worded, with_thousands};
use indexmap::IndexSet;
use rust_decimal::Decimal;

use crate::rights::Right;
use crate::standard::made_from;
use crate::{Access, Company, Policy, Stop};

#[derive(Clone, Copy)]
pub(crate) struct Signing<'a> {
    pub policy: &'a Policy,
    pub requester: &'a str,
    pub initiators: &'a [String],
    pub proposal: &'a Proposal,
    /// Of its first row, if it is a write.
    pub plan: Option<&'a Plan>,
    pub stake: Option<Stake>,
}

/// Why someone cannot sign.
#[derive(Debug, Clone)]
pub enum Hindrance {
    /// With those who are.
    NotAsked(String),
    Inactive,
    Requester,
    /// One person must not be both of two approvers by standing in for one.
    HasSigned,
    /// Another rule needs them, and nobody else.
    MustSignLater,
    Right(Layer, Worded),
    Limit(Decimal),
}

impl Hindrance {
    pub fn sentence(&self, who: &str) -> String {
        match self {
            Self::NotAsked(others) => format!("Only {others} may approve this."),
            Self::Inactive => format!("{who} is not an active user."),
            Self::Requester => {
                format!("{who} requested or edited this, and a second person must approve it.")
            }
            Self::HasSigned => format!("{who} has signed this already, and cannot sign for two."),
            Self::MustSignLater => format!("{who} must sign this too, and cannot sign for two."),
            Self::Right(_, reason) => reason.for_people.clone(),
            Self::Limit(limit) if limit.is_zero() => {
                format!("{who} has no approval limit for this in Business Central.")
            }
            Self::Limit(limit) => format!(
                "{who} may approve up to {} in Business Central, and this is more or not yet known.",
                with_thousands(limit)
            ),
        }
    }

    pub(crate) fn stop(self, user: &str) -> Stop {
        match self {
            Self::Right(layer, reason) => Stop::denied(layer, reason),
            Self::Limit(_) => Stop::denied(Layer::BusinessCentralPermissions, self.sentence(user)),
            _ => Stop::denied(Layer::ApprovalRule, self.sentence(user)),
        }
    }
}

impl Signing<'_> {
    pub fn company(&self) -> &str {
        self.plan.map_or("", |it| &it.company)
    }

    /// Those whose request it is.
    fn authors(&self) -> IndexSet<&str> {
        let alone = self.initiators.is_empty().then_some(self.requester);
        alone
            .into_iter()
            .chain(self.initiators.iter().chain(&self.proposal.editors).map(String::as_str))
            .collect()
    }

    pub fn has_asked(&self, user: &str) -> bool {
        user == self.requester || self.authors().contains(user)
    }

    /// Whoever has only answered someone else's workload is ruled out as well, unless that leaves nobody.
    pub fn approvers(&self, rule: &ApprovalRule) -> Approvers {
        let mut except = IndexSet::new();
        if rule.not_requester {
            let (config, authors) = (&self.policy.config, self.authors());
            let could_sign = |user: &String| {
                user != self.requester
                    && !authors.contains(user.as_str())
                    && (rule.approvers.is_empty() || config.lists(&rule.approvers, user))
                    && self
                        .lack(user, !rule.approvers.is_empty())
                        .or(self.beyond_limit(user))
                        .is_none()
            };
            if authors.contains(self.requester) || config.users.keys().any(could_sign) {
                except.insert(self.requester);
            }
            except.extend(authors);
        }
        Approvers {
            users: rule.approvers.clone(),
            except: except.into_iter().map(str::to_owned).collect(),
        }
    }

    pub fn meets(&self, rule: &ApprovalRule) -> bool {
        let config = &self.policy.config;
        let Approvers { users, except } = self.approvers(rule);
        self.proposal.signatures.iter().any(|signature: &Signature| {
            let user = signature.user();
            (users.is_empty() || config.lists(&users, signature.authority()))
                && !except.iter().any(|it| it == user)
                && self.lack(user, !users.is_empty()).or(self.beyond_limit(user)).is_none()
        })
    }

    /// By its signatures, or by someone whom it names or who is above one of those.
    pub fn could_be_met(&self, rule: &ApprovalRule) -> bool {
        let config = &self.policy.config;
        let Approvers { users, except } = self.approvers(rule);
        let named = config.members(&users);
        let above =
            named.iter().flat_map(|it| chain(it, |it| config.approver_of(it, self.company())));
        let anyone = config.users.keys().map(String::as_str).filter(|_| users.is_empty());
        let is_able = |user: &str| {
            !except.iter().any(|it| it == user)
                && self.lack(user, !users.is_empty()).or(self.beyond_limit(user)).is_none()
        };
        self.meets(rule) || named.iter().copied().chain(above).chain(anyone).any(is_able)
    }

    /// As far as the plan tells. The gate checks every right when they decide.
    pub fn lack(&self, user: &str, is_by_name: bool) -> Option<Hindrance> {
        if self.policy.config.active_user(user).is_none() {
            return Some(Hindrance::Inactive);
        }
        let plan = self.plan?;
        let company = Company { id: String::new(), name: plan.company.clone() };
        let (letter, action) = Access::Write(&plan.operation).right();
        let write = Right { object: &plan.draft.object, action, letter, company: &company };
        let mut inserted = Vec::from_iter(made_from(write.object, &plan.operation));
        inserted.extend(plan.attachments.first().map(|_| "attachments"));
        let mut drafts = Vec::from_iter(&plan.draft.children);
        while let Some(draft) = drafts.pop() {
            inserted.push(&draft.object);
            drafts.extend(&draft.children);
        }
        inserted.dedup();
        let insert = |object| Right { object, action: None, letter: Rights::INSERT, ..write };
        let mut rights = [write].into_iter().chain(inserted.into_iter().map(insert));
        let lack = rights.find_map(|it| self.policy.lack_by_company_name(user, it))?;
        let read = Right { action: None, letter: Rights::READ, ..write };
        let (layer, reason) =
            if is_by_name { self.policy.lack_by_company_name(user, read)? } else { lack };
        Some(Hindrance::Right(layer, reason))
    }

    pub fn beyond_limit(&self, user: &str) -> Option<Hindrance> {
        let config = &self.policy.config;
        let Stake { is_purchase, total } =
            self.stake.filter(|_| config.rights_from_erp.approval_setup)?;
        let limit = match config.erp_rights(user, self.company()) {
            Some(rights) if is_purchase => rights.purchase_limit?,
            Some(rights) => rights.sales_limit?,
            None => Decimal::ZERO,
        };
        (limit.is_zero() || total.is_none_or(|it| it.abs() > limit))
            .then_some(Hindrance::Limit(limit))
    }
}

/// Those whom `next` leads to from `first`, until it ends or goes in a circle.
pub(crate) fn chain<'a>(first: &'a str, next: impl Fn(&'a str) -> Option<&'a str>) -> Vec<&'a str> {
    let mut all = vec![first];
    while let Some(user) = all.last().and_then(|it| next(it)).filter(|it| !all.contains(it)) {
        all.push(user);
    }
    all.split_off(1)
}
