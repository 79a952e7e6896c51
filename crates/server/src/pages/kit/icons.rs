//! Line icons on a grid of 24. They only adorn: words always stand beside them.

use maud::{Markup, Render, html};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Icon {
    Alert,
    Approval,
    Check,
    Chevron,
    Clip,
    Clock,
    Download,
    Home,
    Info,
    Onward,
    Person,
    Plus,
    Pulse,
    Shield,
    Sliders,
    Spark,
    Tray,
    Up,
}

impl Render for Icon {
    fn render(&self) -> Markup {
        let path = match self {
            Self::Alert => "M12 4 2.5 20h19zM12 10v4M12 17v.1",
            Self::Approval => "M5 3h14v18H5zM9 12l2 2 4-4.5",
            Self::Check => "m5 12.5 4.5 4.5L19 7",
            Self::Chevron => "m9 5 7 7-7 7",
            Self::Clip => {
                "M19 11.5 12 18.5a4.5 4.5 0 0 1-6.5-6.5L13 4.5a3 3 0 0 1 4.5 4.5L10 16.5a1.5 1.5 0 0 1-2-2L14.5 8"
            }
            Self::Clock => "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 7v5l3 2",
            Self::Download => "M12 4v11m-4.5-4.5L12 15l4.5-4.5M5 20h14",
            Self::Home => "M4 10.5 12 4l8 6.5V20h-5.5v-6h-5v6H4z",
            Self::Info => "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 11v5M12 8v.1",
            Self::Onward => "M5 12h14m-6-6 6 6-6 6",
            Self::Person => "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M4.5 20c1-6.5 14-6.5 15 0",
            Self::Plus => "M12 5v14M5 12h14",
            Self::Pulse => "M3 12h4l3-7 4 14 3-7h4",
            Self::Shield => "M12 3 5 6v6c0 4 3 7 7 9 4-2 7-5 7-9V6z",
            Self::Sliders => "M4 7h9m4 0h3M4 17h3m4 0h9M13 4.5v5M11 14.5v5",
            Self::Spark => "M12 3c1 6 3 8 9 9-6 1-8 3-9 9-1-6-3-8-9-9 6-1 8-3 9-9",
            Self::Tray => "M3 13 6 5h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
            Self::Up => "M12 19V5m-6 6 6-6 6 6",
        };
        html! { svg.icon viewBox="0 0 24 24" aria-hidden="true" { path d=(path) {} } }
    }
}
