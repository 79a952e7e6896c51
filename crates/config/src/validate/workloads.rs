//! Workload types and their schedules.

use croner::parser::{CronParser, Seconds, Year};
use jiff::civil::DateTime;

use super::people::{self, EVERYONE};
use super::{Place, services};
use crate::{Code, Config, WorkloadType};

pub(super) fn check(config: &Config, root: &mut Place<'_>) {
    root.each("workload_types", &config.workload_types, |_, workload, place| {
        place.at("agent").refers("agent", &workload.agent, &config.agents);
        people::listed(config, workload.responders.iter().enumerate(), &mut place.at("responders"));
        let others = &workload.cooperating_agents;
        place.at("cooperating_agents").all_refer("agent", others, &config.agents);
        services::time_zone(workload.time_zone.as_deref(), place);
        run_as(config, workload, place);
        if let Some(schedule) = &workload.schedule {
            self::schedule(schedule, &mut place.at("schedule"));
        }
    });
}

fn run_as(config: &Config, workload: &WorkloadType, place: &mut Place<'_>) {
    let Some(user) = &workload.run_as else {
        if workload.schedule.is_some() {
            place
                .at("schedule")
                .error(Code::Missing, "A schedule needs `run_as`: the user whose rights it has.");
        }
        return;
    };
    let id = &workload.agent;
    let mut place = place.at("run_as");
    place.refers("user", user, &config.users);
    if workload.schedule.is_none() {
        place.warn(Code::NoEffect, "`run_as` has no effect without a `schedule`.");
    } else if let Some(agent) = config.agents.get(id)
        && !agent.users.iter().any(|it| it == user || it == EVERYONE)
        && !config.lists(&agent.users, user)
    {
        place.error(
            Code::Conflict,
            format!("`{user}` is not among the `users` of the agent `{id}`."),
        );
    } else if config.users.get(user).is_some_and(|it| !it.active) {
        place.warn(
            Code::Unusable,
            format!("`{user}` is not active, so this schedule starts nothing."),
        );
    }
}

fn schedule(schedule: &str, place: &mut Place<'_>) {
    let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed).build();
    let Ok(cron) = parser.parse(schedule) else {
        let message = "Expected five cron fields: minute, hour, day, month and weekday, as in \
                       \"30 6 * * MON-FRI\".";
        return place.error(Code::InvalidValue, message);
    };
    if cron.find_next_occurrence(&DateTime::default(), false).is_err() {
        place.error(Code::InvalidValue, "This schedule names a day that never comes.");
    }
}
