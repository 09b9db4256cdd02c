//! An outcome in each of the forms that it is read in. Nothing here prints.

pub mod description;
mod hints;
pub mod json;
mod remedies;
mod summary;
pub mod text;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Format {
    #[default]
    Text,
    Json,
}

impl Format {
    pub const NAMES: [(&str, Self); 2] = [("text", Self::Text), ("json", Self::Json)];
}
