//! Bounds on the work that a query can ask for.
//!
//! They come before the library's parser and validator, whose own work is not bounded: the one
//! recurses without limit, and the other expands fragments and copies variables at every use.

use std::collections::{HashMap, HashSet};

use async_graphql::{
    Name, Positioned, ServerError, ServerResult, Value as Const, Variables,
    parser::{
        parse_query,
        types::{
            Directive, ExecutableDocument, Field, OperationDefinition, OperationType, Selection,
            SelectionSet,
        },
    },
};
use async_graphql_value::Value;

use super::error::request_error;
use crate::{
    config::Limits,
    drive::PageRequest,
    model::{ErrorCode, MAX_FOLDER_DEPTH},
};

pub const MAX_DEPTH: usize = 32;
/// What a root field costs, in units of one resolved field: it may scan a million names.
const ROOT_FIELD_COST: u64 = 1000;
const LIST_COST: u64 = 5000;
const USUAL_VERSIONS: u64 = 100;

/// Mutations that scan, or check a password.
fn is_heavy(name: &str) -> bool {
    let passwords =
        ["signIn", "acceptInvitation", "changePassword", "unlockShare", "createShareLink"];
    let scans = ["exportFiles", "archiveFiles", "emptyTrash", "copyFolders", "purgeFolders"];
    name.ends_with("MatchingFiles") || passwords.contains(&name) || scans.contains(&name)
}

fn too_large(message: String) -> ServerError {
    request_error(ErrorCode::TooLarge.because(message))
}

fn too_deep() -> ServerError {
    too_large(format!("A query can be nested at most {MAX_DEPTH} deep, fragments included."))
}

pub fn check_length(query: &str, limits: &Limits) -> ServerResult<()> {
    if query.len() as u64 > limits.query_text.0 {
        let most = limits.query_text;
        return Err(too_large(format!(
            "A query's text can have at most {most} (limits.query_text)."
        )));
    }
    Ok(())
}

pub fn parse(query: &str) -> ServerResult<ExecutableDocument> {
    check_brackets(query.as_bytes())?;
    Ok(parse_query(query)?)
}

/// Bounds the nesting of brackets outside strings and comments.
fn check_brackets(mut text: &[u8]) -> ServerResult<()> {
    let mut depth = 0_usize;
    while let [first, rest @ ..] = text {
        let unclosed = || ServerError::new("A string in the query is not closed.", None);
        text = match (first, rest) {
            (b'"', [b'"', b'"', body @ ..]) => {
                past(body, b"\"\"\"", &[b"\\\"\"\""]).ok_or_else(unclosed)?
            }
            (b'"', _) => past(rest, b"\"", &[b"\\\"", b"\\\\"]).ok_or_else(unclosed)?,
            (b'#', _) => &rest[memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())..],
            _ => rest,
        };
        match first {
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
    }
    Ok(())
}

/// What follows the first `end` that is not part of an escape.
fn past<'a>(mut text: &'a [u8], end: &[u8], escapes: &[&[u8]]) -> Option<&'a [u8]> {
    while !text.starts_with(end) {
        let escape = escapes.iter().find(|escape| text.starts_with(escape));
        text = text.get(escape.map_or(1, |escape| escape.len())..)?;
    }
    Some(&text[end.len()..])
}

pub fn check(
    document: &ExecutableDocument,
    selected: &OperationDefinition,
    variables: &Variables,
    limits: &Limits,
) -> ServerResult<()> {
    let weights: HashMap<_, _> = variables.iter().map(|(name, it)| (name, weight(it))).collect();
    // A subscription holds its variables for as long as it runs, and needs only short ones.
    if selected.ty == OperationType::Subscription
        && weights.values().sum::<u64>() > limits.query_text.0
    {
        let most = limits.query_text;
        return Err(too_large(format!(
            "A subscription's variables can have at most {most} (limits.query_text)."
        )));
    }
    let mut walk = Walk {
        document,
        variables,
        limits,
        weights,
        reached: HashSet::new(),
        fields: 0,
        copied: 0,
    };
    // Operations that are not run, and fragments that are not used, are validated all the same.
    for (_, operation) in document.operations.iter() {
        let operation = &operation.node;
        walk.directives(&operation.directives)?;
        for variable in &operation.variable_definitions {
            walk.directives(&variable.node.directives)?;
        }
        let cost = walk.selections(&operation.selection_set.node, 0, Level::Root)?;
        if std::ptr::eq(operation, selected) && cost > limits.query_cost {
            return Err(too_large(format!(
                "This query costs {cost}, and the limit is {} (limits.query_cost). \
                 Ask for fewer rows or fields.",
                limits.query_cost
            )));
        }
    }
    for (name, fragment) in &document.fragments {
        walk.directives(&fragment.node.directives)?;
        if !walk.reached.contains(name) {
            walk.selections(&fragment.node.selection_set.node, 0, Level::Inner)?;
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Root,
    Inner,
    /// Just below the root field `shared`.
    Shared,
    Introspection,
}

/// Goes through a document with its fragments expanded, and stops as soon as that is too much.
struct Walk<'a> {
    document: &'a ExecutableDocument,
    variables: &'a Variables,
    limits: &'a Limits,
    weights: HashMap<&'a Name, u64>,
    reached: HashSet<&'a Name>,
    fields: u64,
    /// The weight of all the arguments so far.
    copied: u64,
}

impl<'a> Walk<'a> {
    /// The cost: about how many fields the answer can have.
    fn selections(
        &mut self,
        set: &'a SelectionSet,
        depth: usize,
        level: Level,
    ) -> ServerResult<u64> {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let mut cost = 0_u64;
        for selection in &set.items {
            self.fields += 1;
            if self.fields > self.limits.query_fields {
                return Err(too_large(format!(
                    "A query can have at most {} fields, with its fragments expanded \
                     (limits.query_fields).",
                    self.limits.query_fields
                )));
            }
            self.directives(selection.node.directives())?;
            cost = cost.saturating_add(match &selection.node {
                Selection::Field(field) => self.field(&field.node, depth, level)?,
                Selection::InlineFragment(inline) => {
                    self.selections(&inline.node.selection_set.node, depth + 1, level)?
                }
                Selection::FragmentSpread(spread) => {
                    let name = &spread.node.fragment_name.node;
                    self.reached.insert(name);
                    let Some(fragment) = self.document.fragments.get(name) else { continue };
                    self.selections(&fragment.node.selection_set.node, depth + 1, level)?
                }
            });
        }
        Ok(cost)
    }

    fn field(&mut self, field: &'a Field, depth: usize, level: Level) -> ServerResult<u64> {
        self.arguments(&field.arguments)?;
        let introspects = level == Level::Introspection || field.name.node.starts_with("__");
        let below = match level {
            _ if introspects => Level::Introspection,
            Level::Root if field.name.node == "shared" => Level::Shared,
            _ => Level::Inner,
        };
        let inner = self.selections(&field.selection_set.node, depth + 1, below)?;
        let (own, rows) = match (level, field.name.node.as_str()) {
            (Level::Root, "files" | "folders" | "shared" | "auditTrail") => {
                (LIST_COST, self.page_size(field))
            }
            (Level::Root, "people" | "apiKeys" | "shareLinks") => {
                (LIST_COST, self.page_size(field))
            }
            (Level::Root, name) if is_heavy(name) => (LIST_COST, self.batch_size(field)),
            (
                Level::Root,
                "file" | "folder" | "viewer" | "renameFile" | "uploadFile" | "__typename",
            ) => (100, 1),
            (Level::Root, _) => (ROOT_FIELD_COST, self.batch_size(field)),
            (Level::Inner, "versions") => (1, USUAL_VERSIONS),
            // Once for a page of a share link, which is counted as if for each of its rows.
            (Level::Shared, "breadcrumbs") => (1, 1),
            (Level::Inner, "breadcrumbs") => (1, MAX_FOLDER_DEPTH as u64),
            // Texts that can be long.
            (Level::Inner, "path") => (100, 1),
            (Level::Inner, "cursor") => (16, 1),
            (Level::Inner, "name" | "extension" | "failure" | "storageKey") => (8, 1),
            (Level::Inner, "subjectName" | "detail") => (8, 1),
            (Level::Inner, "downloadUrl" | "thumbnailUrl" | "message") => (3, 1),
            // Introspection's lists, at their usual lengths.
            (_, "types") => (1, 60),
            (_, "fields" | "inputFields" | "enumValues" | "directives") => (1, 8),
            (_, "args") => (1, 2),
            _ => (1, 1),
        };
        // A long alias is repeated in every row of the answer.
        let alias = field.response_key().node.len() as u64 / 32;
        Ok(inner.saturating_mul(rows).saturating_add(own + alias))
    }

    /// Sizes past their own limits count as at the limit, so that those give the error.
    fn page_size(&self, field: &Field) -> u64 {
        let number = |name| match &field.get_argument(name)?.node {
            Value::Number(number) => number.as_u64(),
            Value::Variable(name) => match self.variables.get(name)? {
                Const::Number(number) => number.as_u64(),
                _ => None,
            },
            _ => None,
        };
        let size = number("first").or_else(|| number("last"));
        size.unwrap_or(PageRequest::DEFAULT_SIZE as u64).clamp(1, PageRequest::MAX_SIZE as u64)
    }

    fn batch_size(&self, field: &Field) -> u64 {
        let length = |value: &Value| match value {
            Value::List(items) => items.len(),
            Value::Variable(name) => match self.variables.get(name) {
                Some(Const::List(items)) => items.len(),
                _ => 1,
            },
            _ => 1,
        };
        let longest = field.arguments.iter().map(|(_, value)| length(&value.node)).max();
        longest.unwrap_or(1).min(self.limits.batch_items).max(1) as u64
    }

    fn directives(&mut self, directives: &[Positioned<Directive>]) -> ServerResult<()> {
        directives.iter().try_for_each(|directive| self.arguments(&directive.node.arguments))
    }

    fn arguments(
        &mut self,
        arguments: &[(Positioned<Name>, Positioned<Value>)],
    ) -> ServerResult<()> {
        let weights = arguments.iter().map(|(_, value)| self.weight_of(&value.node));
        self.copied += VALUE_WEIGHT + weights.sum::<u64>();
        if self.copied > self.limits.json_body.0.saturating_mul(4) {
            return Err(too_large(
                "The arguments are too large, counting a variable at each use (limits.json_body)."
                    .to_owned(),
            ));
        }
        Ok(())
    }

    fn weight_of(&self, value: &Value) -> u64 {
        VALUE_WEIGHT
            + match value {
                Value::Variable(name) => self.weights.get(name).copied().unwrap_or(0),
                Value::String(text) => text.len() as u64,
                Value::List(items) => items.iter().map(|item| self.weight_of(item)).sum(),
                Value::Object(fields) => fields.values().map(|it| self.weight_of(it)).sum(),
                _ => 0,
            }
    }
}

/// About the memory that a value takes, apart from its contents.
const VALUE_WEIGHT: u64 = 64;

fn weight(value: &Const) -> u64 {
    VALUE_WEIGHT
        + match value {
            Const::String(text) => text.len() as u64,
            Const::List(items) => items.iter().map(weight).sum(),
            Const::Object(fields) => fields.iter().map(|(k, v)| k.len() as u64 + weight(v)).sum(),
            _ => 0,
        }
}
