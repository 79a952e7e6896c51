//! Who may decide a request: by the rules, groups and absences of now, not those of when it was made.

use countersign_config::{ApprovalRule, Config};
use countersign_journal::{
    Approval, ApprovalState, Approvers, ConcernKind, Forwarding, Run, Signature, Subject,
};
use indexmap::{IndexMap, IndexSet};
use jiff::Timestamp;

use crate::Policy;
use crate::signing::{Hindrance, Signing, chain};

/// An approval, with what its run has to say of it.
#[derive(Debug, Clone)]
pub struct Asking<'a> {
    pub approval: &'a Approval,
    pub requester: &'a str,
    /// Who made the work and who set it going.
    pub initiators: Vec<String>,
    /// The run's agent, and then those above it.
    pub agents: Vec<&'a str>,
    /// Who answers its workload. Absent in a chat.
    pub responders: Option<Vec<String>>,
    pub forwardings: &'a [Forwarding],
    pub requested: Timestamp,
}

impl<'a> Asking<'a> {
    pub fn of(config: &Config, run: &'a Run, state: &'a ApprovalState) -> Self {
        let above = run.start.assignment.delegated_by.iter();
        Self {
            approval: &state.approval,
            requester: &state.requester,
            initiators: initiators(run),
            agents: [&run.context.agent].into_iter().chain(above).map(String::as_str).collect(),
            responders: responders(config, run),
            forwardings: &state.forwardings,
            requested: state.requested,
        }
    }

    /// Halfway to its expiry.
    pub fn escalates(&self) -> Timestamp {
        self.requested + self.approval.expires.duration_since(self.requested) / 2
    }
}

pub fn initiators(run: &Run) -> Vec<String> {
    let mut initiators = vec![run.context.user.clone(), run.context.acting_user.clone()];
    initiators.dedup();
    initiators
}

/// The users who answer the run's workload, if it has one.
pub fn responders(config: &Config, run: &Run) -> Option<Vec<String>> {
    let kind = config.workload_types.get(&run.attempt()?.kind);
    let mut users = kind.map(|it| config.members(&it.responders)).unwrap_or_default();
    users.insert(&run.context.user);
    Some(users.into_iter().map(str::to_owned).collect())
}

/// Who may answer a request of `requester`'s that no rule governs.
pub fn confirmers(requester: &str, responders: &[String]) -> Vec<String> {
    let others = responders.iter().filter(|user| *user != requester).cloned();
    [requester.to_owned()].into_iter().chain(others).collect()
}

#[derive(Debug, Clone)]
pub struct Deciders {
    /// Each with the signature that they would give.
    pub people: Vec<Signature>,
    /// The users and groups that it is put to, and those who are ruled out.
    pub asked: Approvers,
    /// It is put to people by name, who need only the right to read its record.
    pub is_by_name: bool,
    /// Those of them who have no more than that, and so cannot edit it.
    pub readers: Vec<String>,
    /// Others may decide it for those people.
    pub takes_stand_ins: bool,
    pub is_escalated: bool,
    /// Why nobody could approve it.
    pub obstacle: Option<String>,
}

impl Deciders {
    pub fn signature_of(&self, user: &str) -> Option<&Signature> {
        self.people.iter().find(|it| it.user() == user)
    }
}

/// One request under one configuration.
pub struct Panel<'a> {
    config: &'a Config,
    asking: &'a Asking<'a>,
    signing: Signing<'a>,
    asked: Approvers,
    is_by_name: bool,
    /// Those who sign are the second pair of eyes, and so must be within their limits.
    is_under_rule: bool,
    takes_stand_ins: bool,
    /// Each is the only approver of a rule that comes next.
    needed_later: Vec<&'a str>,
    now: Timestamp,
}

impl Policy {
    pub fn panel<'a>(&'a self, asking: &'a Asking<'a>, now: Timestamp) -> Panel<'a> {
        let Asking { approval, requester, initiators, .. } = asking;
        let (config, proposal) = (&self.config, &approval.proposal);
        let plan = approval.plans.first();
        let signing =
            Signing { policy: self, requester, initiators, proposal, plan, stake: approval.stake };
        let rules = self.rules_on_card(asking);
        let mut unmet = rules.iter().filter(|rule| !signing.meets(rule));
        let unsigned = unmet.next();
        let later = unmet.map(|it| config.members(&it.approvers)).filter(|it| it.len() == 1);
        let needed_later = later.flatten().collect();
        let only = |users: Vec<String>| Approvers { users, except: Vec::new() };
        let (asked, is_by_name, takes_stand_ins) = if let Some(rule) = unsigned {
            (signing.approvers(rule), !rule.approvers.is_empty(), true)
        } else if let Some(last) = proposal.signers().next_back() {
            (only(vec![last.to_owned()]), rules.iter().any(|it| !it.approvers.is_empty()), false)
        } else if let Some(users) = state_approvers(config, asking) {
            (only(users.clone()), true, true)
        } else {
            let users = confirmers(requester, asking.responders.as_deref().unwrap_or_default());
            (only(users), false, asking.responders.is_some())
        };
        let is_under_rule = unsigned.is_some();
        // To enter a missing value is to edit.
        let is_by_name =
            is_by_name && !approval.card.fields.iter().any(|it| it.asked && it.new.is_none());
        Panel {
            config,
            asking,
            signing,
            asked,
            is_by_name,
            is_under_rule,
            takes_stand_ins,
            needed_later,
            now,
        }
    }

    /// Today's rules in place of those on the card. A rule is known by its condition, or else by its
    /// approvers. If none is left, the requester confirms, and the gate asks whom today's rules name.
    fn rules_on_card(&self, asking: &Asking<'_>) -> Vec<&ApprovalRule> {
        let mut rules = Vec::new();
        for concern in &asking.approval.card.concerns {
            let ConcernKind::ApprovalRule { object, when, approvers, .. } = &concern.kind else {
                continue;
            };
            // The rules on what an action makes can judge its source.
            let operation = asking.approval.plans.first().map(|it| &it.operation);
            let made = operation.and_then(|it| crate::standard::made_from(object, it));
            let on = |object| {
                let tools = asking.agents.iter().flat_map(move |it| self.tools_on(it, object));
                Vec::from_iter(tools.flat_map(|it| &it.approval_rules))
            };
            let all = [on(object), made.map(on).unwrap_or_default()].concat();
            let is_changed = all.iter().all(|it| it.when != *when);
            rules.extend(all.into_iter().filter(|it| match is_changed {
                true => it.approvers == *approvers,
                false => it.when == *when,
            }));
        }
        rules
    }
}

/// A sign-off of release 0.1.0 names no state.
fn state_approvers<'a>(config: &'a Config, asking: &'a Asking<'_>) -> Option<&'a Vec<String>> {
    let approval = asking.approval;
    let states = config.agents.get(*asking.agents.first()?).map(|it| &it.states);
    let state = states.into_iter().flatten().find(|it| approval.state.as_ref() == Some(&it.name));
    let is_named = approval.card.subject == Subject::Checkpoint && !approval.is_for_responders;
    let users = state.map(|it| &it.approvers).or(is_named.then_some(&approval.approvers.users));
    users.filter(|it| !it.is_empty())
}

impl Panel<'_> {
    pub fn deciders(&self) -> Deciders {
        let config = self.config;
        let named = self.named();
        let mut people: IndexMap<&str, Signature> = IndexMap::new();
        let able = named.iter().filter(|user| self.hindrance(user).is_none());
        people.extend(able.map(|user| (*user, Signature::new(user, None))));
        let is_escalated = self.takes_stand_ins && self.now >= self.asking.escalates();
        if self.takes_stand_ins {
            self.add_stand_ins(&named, is_escalated, &mut people);
        }
        let requester = self.asking.requester;
        let is_write = self.asking.approval.card.subject == Subject::Write;
        let obstacle = if is_write && config.active_user(requester).is_none() {
            Some(format!(
                "{} asked for it, and is no longer an active user. Reject it, and have someone else ask again.",
                config.name_of(requester)
            ))
        } else {
            people.is_empty().then(|| self.why_nobody(&named))
        };
        let readers = people
            .keys()
            .filter(|user| self.is_by_name && self.signing.lack(user, false).is_some());
        Deciders {
            readers: readers.map(|it| it.to_string()).collect(),
            people: people.into_values().collect(),
            asked: self.asked.clone(),
            is_by_name: self.is_by_name,
            takes_stand_ins: self.takes_stand_ins,
            is_escalated,
            obstacle,
        }
    }

    /// Why `user`, who is none of its deciders, is not.
    pub fn refusal(&self, user: &str) -> crate::Stop {
        let is_concerned =
            self.named().contains(user) || self.asked.except.iter().any(|it| it == user);
        match self.hindrance(user).filter(|_| is_concerned) {
            Some(hindrance) => hindrance.stop(user),
            None => Hindrance::NotAsked(self.asked.users.join(" or ")).stop(user),
        }
    }

    /// Why it cannot be passed on to `user`.
    pub fn stand_in_hindrance(&self, user: &str) -> Option<Hindrance> {
        let signatures = &self.signing.proposal.signatures;
        if self.is_under_rule && self.signing.has_asked(user) {
            return Some(Hindrance::Requester);
        }
        if signatures.iter().any(|it| it.user() == user) {
            return Some(Hindrance::HasSigned);
        }
        if self.needed_later.contains(&user) && !self.named().contains(user) {
            return Some(Hindrance::MustSignLater);
        }
        self.hindrance(user)
    }

    fn named(&self) -> IndexSet<&str> {
        match &self.asked.users[..] {
            [] => self.config.users.keys().map(String::as_str).collect(),
            names => self.config.members(names),
        }
    }

    fn hindrance(&self, user: &str) -> Option<Hindrance> {
        let signatures = &self.signing.proposal.signatures;
        let has_stood_in =
            signatures.iter().any(|it| it.user() == user && it.on_behalf_of().is_some());
        if self.asked.except.iter().any(|it| it == user) {
            return Some(Hindrance::Requester);
        }
        if self.is_under_rule && has_stood_in {
            return Some(Hindrance::HasSigned);
        }
        let limit = || self.signing.beyond_limit(user).filter(|_| self.is_under_rule);
        self.signing.lack(user, self.is_by_name).or_else(limit)
    }

    fn add_stand_ins<'b>(
        &'b self,
        named: &IndexSet<&'b str>,
        is_escalated: bool,
        people: &mut IndexMap<&'b str, Signature>,
    ) {
        let (config, company) = (self.config, self.signing.company());
        let day = config.day_at(self.now);
        let is_able = |user: &&str| self.stand_in_hindrance(user).is_none();
        let add =
            |people: &mut IndexMap<&'b str, Signature>, user: Option<&'b str>, other: &str| {
                if let Some(user) = user {
                    people.entry(user).or_insert(Signature::new(user, Some(other)));
                }
            };
        // Whoever could not sign even if they were here has nothing to hand to a substitute.
        let has_authority = |user: &str| match self.hindrance(user) {
            Some(Hindrance::Inactive) => {
                !self.asked.users.is_empty() && !self.signing.has_asked(user) || !self.is_under_rule
            }
            other => other.is_none(),
        };
        for user in
            named.iter().filter(|it| has_authority(it) && (is_escalated || config.is_away(it, day)))
        {
            let substitutes = chain(user, |it| config.substitute_of(it, company, day));
            add(
                people,
                substitutes.into_iter().filter(|it| !config.is_away(it, day)).find(is_able),
                user,
            );
        }
        if (is_escalated || people.is_empty()) && !self.asked.users.is_empty() {
            for user in named {
                let above = chain(user, |it| config.approver_of(it, company));
                add(people, above.into_iter().find(is_able), user);
            }
        }
        for Forwarding { by, to, .. } in self.asking.forwardings {
            if let Some(authority) = people.get(by.user()).map(|it| it.authority().to_owned()) {
                add(people, Some(to.as_str()).filter(is_able), &authority);
            }
        }
    }

    fn why_nobody(&self, named: &IndexSet<&str>) -> String {
        match &self.asked.users[..] {
            [] => "Nobody else has the right to make this change, and the authority.".to_owned(),
            names if named.is_empty() => {
                format!("It is for {}, and no user is that.", names.join(" or "))
            }
            _ => {
                let each = named
                    .iter()
                    .filter_map(|it| Some(self.hindrance(it)?.sentence(self.config.name_of(it))));
                Vec::from_iter(each).join(" ")
            }
        }
    }
}
