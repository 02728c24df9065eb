//! docs/nodes.md is made from the schema table.

use std::fmt::{self, Write};

use ivlab::schema::{Category, Element, FieldSpec, Kind, NodeType, Role};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/nodes.md");
const REFRESH: &str = "UPDATE_DOCS=1 cargo test --test core node_page";

const SECTIONS: [(Category, &str); 9] = [
    (Category::Grouping, "Groups"),
    (Category::Shape, "Shapes"),
    (Category::Transformation, "Transformations"),
    (Category::Property, "Properties"),
    (Category::Light, "Lights"),
    (Category::Camera, "Cameras"),
    (Category::Kit, "Node kits and draggers"),
    (Category::Engine, "Engines"),
    (Category::Other, "Other nodes"),
];

const INTRODUCTION: &str = "\
These are the types that ivlab reads. Each is supported in one of these ways:

| Support | Meaning |
| --- | --- |
| Supported | It takes effect. Fields that only tune a renderer or an application are kept and unused. |
| Read as another type | It takes effect as that type does. Its further fields are kept and unused. |
| Kept | It is read, shown in the tree and written back, and changes nothing in the picture. |

A VRML97 file names each `VRML…` type without that prefix, and an Inventor file with it.
A Coin3D extension is not part of Inventor 2.1 or VRML 1.0. A type that is not listed is kept and
reported once. [Compatibility](compatibility.md) tells how the picture differs from Coin3D's.
";

/// What is left out of a type that otherwise takes effect.
fn caveat(kind: Kind) -> &'static str {
    match kind {
        Kind::Font | Kind::FontStyle => " The nearest bundled face stands in for the named one.",
        Kind::PerspectiveCamera | Kind::OrthographicCamera => {
            " The clipping distances are fitted to the scene, and the viewport is never cropped."
        }
        Kind::FrustumCamera => " The view is centred, and the clipping distances are fitted to the scene.",
        Kind::DrawStyle => " `linePatternScaleFactor` is unused.",
        Kind::ShapeHints => " `faceType` is unused, since any face may be concave.",
        Kind::TextureUnit => " Only unit 0 is drawn.",
        Kind::WWWInline => " No box stands in for a scene that is missing.",
        _ => "",
    }
}

fn types(category: Category) -> Vec<&'static NodeType> {
    let mut types: Vec<_> = Kind::all().filter(|ty| ty.category == category).collect();
    types.sort_by_key(|ty| ty.name);
    types
}

fn link(name: &str) -> String {
    format!("[{name}](#{})", name.to_lowercase())
}

fn support(ty: &NodeType) -> String {
    let how = match ty.behaviour {
        behaviour if ty.inert || behaviour.spec().inert => "Kept".into(),
        Kind::Dragger => "Drawn as the outline of a box, and cannot be dragged".into(),
        behaviour if behaviour != ty.kind => format!("Read as {}", link(behaviour.name())),
        _ => "Supported".into(),
    };
    format!("{how}.{}{}", caveat(ty.kind), if ty.coin { " A Coin3D extension." } else { "" })
}

fn row(field: &FieldSpec) -> String {
    let role = match field.role {
        Role::Plain => "",
        Role::Output => " (output)",
        Role::Old => " (before 2.1)",
    };
    let ty = if field.ty.element == Element::Typed { "as `type` says".into() } else { field.ty.to_string() };
    let default = match field.default_text {
        "" => String::new(),
        text => format!("`{}`", text.replace('|', "\\|")),
    };
    let choices: Vec<String> = field.choices.iter().map(|choice| format!("`{}`", choice.0)).collect();
    let choices =
        if choices.is_empty() { String::new() } else { format!(" Values: {}.", choices.join(", ")) };
    format!("| `{}`{role} | {ty} | {default} | {}{choices} |", field.name, field.help)
}

fn write_page(page: &mut String) -> fmt::Result {
    writeln!(
        page,
        "# Nodes and engines\n\n<!-- Made from src/schema/nodes.txt by: {REFRESH} -->\n\n{INTRODUCTION}"
    )?;
    writeln!(page, "| Kind | Types |\n| --- | --- |")?;
    for (category, title) in SECTIONS {
        let links: Vec<String> = types(category).iter().map(|ty| link(ty.name)).collect();
        writeln!(page, "| {title} | {} |", links.join(", "))?;
    }
    for (category, title) in SECTIONS {
        writeln!(page, "\n## {title}")?;
        for ty in types(category) {
            writeln!(page, "\n### {}\n\n{} *{}*", ty.name, ty.help, support(ty))?;
            if !ty.fields.is_empty() {
                writeln!(page, "\n| Field | Type | Default | Meaning |\n| --- | --- | --- | --- |")?;
            }
            ty.fields.iter().try_for_each(|field| writeln!(page, "{}", row(field)))?;
        }
    }
    Ok(())
}

#[test]
fn the_page_is_up_to_date() {
    let mut page = String::new();
    write_page(&mut page).unwrap();
    assert_eq!(page.matches("\n### ").count(), Kind::all().count(), "a category has no section");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    let written = std::fs::read_to_string(PAGE).unwrap_or_default();
    assert!(written.lines().eq(page.lines()), "docs/nodes.md is stale. Refresh it with: {REFRESH}");
}

#[test]
fn every_type_and_field_has_help() {
    for ty in Kind::all() {
        assert!(ty.help.ends_with('.'), "{} needs a sentence of help", ty.name);
        for field in ty.fields {
            assert!(field.help.ends_with('.'), "{}.{} needs a sentence of help", ty.name, field.name);
        }
    }
}
