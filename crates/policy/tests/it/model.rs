//! The gate against a naive model of it, on random stacks of layers.

use countersign_config::{Assignment, PermissionSet, Rights, Setting};
use countersign_policy::{Judgement, Lookup};
use fastrand::Rng;

use crate::world::*;

const LETTERS: &str = "RIMD";
const COUNTRIES: [(&str, &str); 3] = [("C1", "US"), ("C2", "DE"), ("C4", "JP")];
const SETTINGS: [Setting; 3] = [Setting::NotAllowed, Setting::OnConfirmation, Setting::Allowed];

/// Something that an administrator adds. Letters are what it names.
#[derive(Debug)]
enum Layer {
    /// Takes the place of the set that grants everything.
    Set {
        holder: &'static str,
        letters: String,
        wildcard: bool,
        company: &'static str,
    },
    Exclusion {
        holder: &'static str,
        letters: String,
    },
    Profile {
        letters: String,
    },
    Delegation {
        letters: String,
        confirms: String,
    },
    MasterSwitchOff,
    RowFilter {
        without: &'static str,
    },
}

fn letters(random: &mut Rng, percent: u8) -> String {
    LETTERS.chars().filter(|_| random.u8(..100) < percent).collect()
}

fn layers(random: &mut Rng) -> Vec<Layer> {
    let mut layers = Vec::new();
    for holder in ["ana", "desk"] {
        let company = if random.u8(..10) == 0 { "Other" } else { "Practice" };
        layers.push(Layer::Set {
            holder,
            letters: letters(random, 85),
            wildcard: random.bool(),
            company,
        });
        layers.push(Layer::Exclusion { holder, letters: letters(random, 15) });
    }
    layers.push(Layer::Profile { letters: letters(random, 85) });
    layers.push(Layer::Delegation { letters: letters(random, 85), confirms: letters(random, 40) });
    layers.push(Layer::MasterSwitchOff);
    layers.extend((0..2).map(|_| Layer::RowFilter { without: COUNTRIES[random.usize(..3)].1 }));
    random.shuffle(&mut layers);
    layers
}

impl Layer {
    /// The most that this layer alone leaves.
    fn ceiling(&self, letter: char, country: &str) -> Setting {
        let passes = match self {
            Self::Set { letters, company, .. } => {
                letters.contains(letter) && *company == "Practice"
            }
            Self::Exclusion { letters, .. } => !letters.contains(letter),
            Self::Profile { letters } => letters.contains('R') && letters.contains(letter),
            Self::Delegation { letters, confirms } => {
                if letter != 'R' && letters.contains(letter) && confirms.contains(letter) {
                    return Setting::OnConfirmation;
                }
                letters.contains(letter)
            }
            Self::MasterSwitchOff => letter == 'R',
            Self::RowFilter { without } => *without != country,
        };
        if passes { Setting::Allowed } else { Setting::NotAllowed }
    }

    fn apply(&self, world: &mut World) {
        let permissions = |object: &str, letters: &str| {
            [(object.to_owned(), Rights::try_from(letters.to_owned()).unwrap())].into()
        };
        let config = &mut world.config;
        match self {
            Self::Set { holder, letters, wildcard, company } => {
                let object = if *wildcard { "*" } else { "customers" };
                config.permission_sets[*holder].permissions = permissions(object, letters);
                let held =
                    vec![Assignment { name: (*holder).into(), company: Some((*company).into()) }];
                match config.users.get_mut(*holder) {
                    Some(user) => user.permission_sets = held,
                    None => config.agents[*holder].permission_sets = held,
                }
            }
            Self::Exclusion { holder, letters } => {
                let name = format!("not-{holder}");
                let set = PermissionSet {
                    permissions: permissions("customers", letters),
                    ..PermissionSet::default()
                };
                config.permission_sets.insert(name.clone(), set);
                config.permission_sets[*holder].exclude.push(name);
            }
            Self::Profile { letters } => {
                let object = if letters.contains('R') { "customers" } else { "items" };
                let [insert, modify, delete] = ['I', 'M', 'D'].map(|it| letters.contains(it));
                world.profile(&format!("objects: {{{object}: {{insert_allowed: {insert}, modify_allowed: {modify}, delete_allowed: {delete}}}}}"));
            }
            Self::Delegation { letters, confirms } => {
                let setting =
                    |letter| if confirms.contains(letter) { "on-confirmation" } else { "allowed" };
                let [create, modify, delete] = ['I', 'M', 'D'].map(setting);
                world.delegated_by(&format!("customers: {{allow_create: {create}, allow_modify: {modify}, allow_delete: {delete}}}"));
                world.grant("front", &format!("customers: '{letters}'"));
            }
            Self::MasterSwitchOff => {
                config.tool_configurations["main"].allow_write_operations = false
            }
            Self::RowFilter { without } => {
                let filter = &mut config.tool_configurations["main"].tools["customers"].row_filter;
                *filter = Some(format!(
                    "{} and country ne '{without}'",
                    filter.as_deref().unwrap_or("true")
                ));
            }
        }
    }
}

fn cases() -> impl Iterator<Item = (char, (&'static str, &'static str))> {
    LETTERS.chars().flat_map(|letter| COUNTRIES.map(|record| (letter, record)))
}

fn gate(world: &World, letter: char, (number, country): (&str, &str)) -> Setting {
    let change = match letter {
        'I' => create("customers", &format!("country={country}")),
        'M' => modify("customers", number, "displayName=New"),
        'D' => delete("customers", number),
        _ => {
            let filter = format!("number eq '{number}'");
            let found = world.look_up(Lookup {
                tool: "customers",
                filter: Some(&filter),
                ..Lookup::default()
            });
            return if found == number { Setting::Allowed } else { Setting::NotAllowed };
        }
    };
    match world.judge(&proposal(vec![change]), None) {
        Ok(Judgement::Send(_)) => Setting::Allowed,
        Ok(_) => Setting::OnConfirmation,
        Err(_) => Setting::NotAllowed,
    }
}

#[test]
fn the_strictest_layer_wins_and_adding_one_never_widens_a_right() {
    for seed in 0..100 {
        let random = &mut Rng::with_seed(seed);
        let mut world = World::new("customers: {}");
        ["ana", "desk"].into_iter().for_each(|holder| world.grant(holder, "'*': RIMDX"));
        let [create, modify, delete] = [(); 3].map(|()| SETTINGS[random.usize(..4).min(2)]);
        let tool = &mut world.config.tool_configurations["main"].tools["customers"];
        (tool.allow_create, tool.allow_modify, tool.allow_delete) = (create, modify, delete);
        let own = [Setting::Allowed, create, modify, delete];

        let layers = layers(random);
        let mut before = vec![Setting::Allowed; cases().count()];
        for (index, layer) in layers.iter().enumerate() {
            layer.apply(&mut world);
            let applied = &layers[..=index];
            let naive = |(letter, (_, country))| {
                let ceilings = applied.iter().map(|layer| layer.ceiling(letter, country));
                ceilings.fold(own[LETTERS.find(letter).unwrap()], Setting::min)
            };
            let now: Vec<Setting> =
                cases().map(|(letter, record)| gate(&world, letter, record)).collect();
            assert_eq!(now, cases().map(naive).collect::<Vec<_>>(), "seed {seed}: {applied:?}");
            assert!(now.iter().zip(&before).all(|(now, before)| now <= before), "seed {seed}");
            before = now;
        }
    }
}
