//! Forms, their fields, and buttons.

use maud::{Markup, Render, html};

use crate::session::Visitor;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Look {
    /// The one thing that a page is for.
    Primary,
    #[default]
    Plain,
    Quiet,
    Danger,
}

impl Look {
    fn class(self) -> &'static str {
        match self {
            Self::Primary => "button primary",
            Self::Plain => "button",
            Self::Quiet => "button quiet",
            Self::Danger => "button danger",
        }
    }
}

pub(crate) fn link_button(href: &str, label: impl Render, look: Look) -> Markup {
    html! { a class=(look.class()) href=(href) { (label) } }
}

pub(crate) fn submit(label: impl Render, look: Look) -> Markup {
    html! { button class=(look.class()) { (label) } }
}

/// A form that posts to `action`, with the visitor's CSRF token.
pub(crate) fn form(visitor: &Visitor, action: &str, body: Markup) -> Markup {
    html! {
        form.stack method="post" action=(action) {
            input type="hidden" name="csrf" value=(visitor.csrf);
            (body)
        }
    }
}

/// A button that posts by itself.
pub(crate) struct Action<'a> {
    visitor: &'a Visitor,
    url: String,
    label: &'a str,
    look: Look,
    values: Vec<(&'a str, String)>,
    confirm: Option<&'a str>,
}

impl<'a> Action<'a> {
    pub fn new(visitor: &'a Visitor, url: impl Into<String>, label: &'a str) -> Self {
        Self { visitor, url: url.into(), label, look: Look::Plain, values: vec![], confirm: None }
    }

    pub fn look(self, look: Look) -> Self {
        Self { look, ..self }
    }

    pub fn with(mut self, name: &'a str, value: impl ToString) -> Self {
        self.values.push((name, value.to_string()));
        self
    }

    /// Asks this first.
    pub fn confirm(self, question: &'a str) -> Self {
        Self { confirm: Some(question), ..self }
    }
}

impl Render for Action<'_> {
    fn render(&self) -> Markup {
        html! {
            form.action method="post" action=(self.url) data-confirm=[self.confirm] {
                input type="hidden" name="csrf" value=(self.visitor.csrf);
                @for (name, value) in &self.values { input type="hidden" name=(name) value=(value); }
                (submit(self.label, self.look))
            }
        }
    }
}

enum Control {
    Input(&'static str),
    Lines(usize),
    Select(Vec<(String, String)>),
    Checkbox(bool),
}

/// A labelled control. Its name is also its id, unless [`Field::id`] gives another.
pub(crate) struct Field {
    control: Control,
    id: String,
    name: String,
    label: String,
    value: String,
    hint: Option<String>,
    autocomplete: Option<&'static str>,
    required: bool,
}

impl Field {
    fn new(control: Control, name: &str, label: &str) -> Self {
        Self {
            control,
            id: format!("field-{name}"),
            name: name.to_owned(),
            label: label.to_owned(),
            value: String::new(),
            hint: None,
            autocomplete: None,
            required: false,
        }
    }

    pub fn text(name: &str, label: &str) -> Self {
        Self::input("text", name, label)
    }

    /// `kind` is the input's type, such as `password`, `date` or `search`.
    pub fn input(kind: &'static str, name: &str, label: &str) -> Self {
        Self::new(Control::Input(kind), name, label)
    }

    pub fn lines(name: &str, label: &str, rows: usize) -> Self {
        Self::new(Control::Lines(rows), name, label)
    }

    /// Each option is a value and its label.
    pub fn select(
        name: &str,
        label: &str,
        options: impl IntoIterator<Item = (impl ToString, impl ToString)>,
    ) -> Self {
        let options =
            options.into_iter().map(|(value, label)| (value.to_string(), label.to_string()));
        Self::new(Control::Select(options.collect()), name, label)
    }

    /// Sends `true` when ticked, and nothing otherwise.
    pub fn checkbox(name: &str, label: &str, checked: bool) -> Self {
        Self::new(Control::Checkbox(checked), name, label).value(true)
    }

    pub fn id(self, id: impl Into<String>) -> Self {
        Self { id: id.into(), ..self }
    }

    pub fn value(self, value: impl ToString) -> Self {
        Self { value: value.to_string(), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn autocomplete(self, token: &'static str) -> Self {
        Self { autocomplete: Some(token), ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }
}

impl Render for Field {
    fn render(&self) -> Markup {
        let Self { id, name, value, required, .. } = self;
        let help = self.hint.as_ref().map(|_| format!("{id}-help"));
        html! {
            div.field.wide[matches!(self.control, Control::Lines(_))].tick[matches!(self.control, Control::Checkbox(_))] {
                label for=(id) { (self.label) }
                @match &self.control {
                    Control::Input(kind) => input type=(kind) id=(id) name=(name) value=(value)
                        required[*required] autocomplete=(self.autocomplete.unwrap_or("off"))
                        aria-describedby=[&help];,
                    // A parser drops the first line break of a text area.
                    Control::Lines(rows) => textarea id=(id) name=(name) rows=(rows) required[*required]
                        aria-describedby=[&help] { "\n" (value) },
                    Control::Select(options) => select id=(id) name=(name) required[*required]
                        aria-describedby=[&help] {
                        @for (it, label) in options { option value=(it) selected[it == value] { (label) } }
                    },
                    Control::Checkbox(checked) => input type="checkbox" id=(id) name=(name)
                        value=(value) checked[*checked] aria-describedby=[&help];,
                }
                @if let Some(hint) = &self.hint { p.help id=[&help] { (super::prose(hint)) } }
            }
        }
    }
}
