//! Steps of the GraphQL specification that the library leaves out.

use std::collections::HashSet;

use async_graphql::{
    Name, Positioned, ServerError, ServerResult, Value as Const, Variables,
    indexmap::IndexMap,
    parser::parse_schema,
    parser::types::{
        BaseType, Directive, DocumentOperations, ExecutableDocument, Field, InlineFragment,
        OperationDefinition, OperationType, Selection, SelectionSet, Type, TypeSystemDefinition,
    },
};
use async_graphql_value::Value;

pub fn selected<'a>(
    document: &'a ExecutableDocument,
    name: Option<&str>,
) -> ServerResult<&'a OperationDefinition> {
    let mut matching = document
        .operations
        .iter()
        .filter(|(own, _)| name.is_none() || own.map(Name::as_str) == name);
    match (matching.next(), matching.next()) {
        (Some((_, operation)), None) => Ok(&operation.node),
        (None, _) => Err(ServerError::new("No operation has the given operationName.", None)),
        _ => {
            Err(ServerError::new("The query has several operations: give an operationName.", None))
        }
    }
}

/// Fills in defaults, which `@skip` and `@include` would not see, and refuses a missing variable
/// before anything has run.
pub fn complete_variables(
    operation: &OperationDefinition,
    variables: &mut Variables,
) -> ServerResult<()> {
    for definition in &operation.variable_definitions {
        let (name, kind) = (&definition.node.name.node, &definition.node.var_type.node);
        if let Some(default) = &definition.node.default_value {
            variables.entry(name.clone()).or_insert_with(|| default.node.clone());
        }
        if !kind.nullable && matches!(variables.get(name), None | Some(Const::Null)) {
            let hint =
                if base_name(kind) == "Upload" { " Send it as a multipart file part." } else { "" };
            let message = format!("The variable ${name} of type {kind} has no value.{hint}");
            return Err(ServerError::new(message, Some(definition.pos)));
        }
    }
    Ok(())
}

pub fn type_names(sdl: &str) -> HashSet<String> {
    let schema = parse_schema(sdl).expect("the library reads the schema that it writes");
    let own = schema.definitions.into_iter().filter_map(|definition| match definition {
        TypeSystemDefinition::Type(kind) => Some(kind.node.name.node.to_string()),
        _ => None,
    });
    own.chain(["Boolean", "Float", "ID", "Int", "String"].map(String::from)).collect()
}

/// The library's own check panics on a list of an unknown type that has a default.
pub fn check_variable_types(
    document: &ExecutableDocument,
    known: &HashSet<String>,
) -> ServerResult<()> {
    for definition in document.operations.iter().flat_map(|(_, it)| &it.node.variable_definitions) {
        let name = base_name(&definition.node.var_type.node);
        if !known.contains(name) {
            return Err(ServerError::new(format!("Unknown type \"{name}\""), Some(definition.pos)));
        }
    }
    Ok(())
}

fn base_name(kind: &Type) -> &str {
    match &kind.base {
        BaseType::Named(name) => name,
        BaseType::List(item) => base_name(item),
    }
}

/// Makes root fields with the same response key one field. The library would run each, so that a
/// mutation took effect twice, or a page was pieced together from two different reads.
pub fn merge_root_fields(
    document: &mut ExecutableDocument,
    name: Option<&str>,
    variables: &Variables,
) -> ServerResult<()> {
    let operation = selected(document, name)?;
    let written = &operation.selection_set;
    let mut groups = IndexMap::new();
    collect(document, &written.node, variables, &mut groups);
    if operation.ty == OperationType::Subscription && groups.len() != 1 {
        return Err(ServerError::new(
            "A subscription takes exactly one root field.",
            Some(written.pos),
        ));
    }
    let only_fields = written.node.items.iter().all(|it| matches!(it.node, Selection::Field(_)));
    if only_fields && groups.values().all(|fields| fields.len() == 1) {
        return Ok(());
    }

    let merge = |fields: Vec<&Positioned<Field>>| {
        let mut merged = fields[0].clone();
        let more = fields[1..].iter().flat_map(|field| &field.node.selection_set.node.items);
        merged.node.selection_set.node.items.extend(more.cloned());
        Positioned::new(Selection::Field(merged), written.pos)
    };
    // What was written stays, skipped, so that it is what gets validated.
    let items = groups.into_values().map(merge).chain([skipped(written.clone())]).collect();
    let operation = match &mut document.operations {
        DocumentOperations::Single(only) => Some(only),
        DocumentOperations::Multiple(all) => {
            all.iter_mut().find(|(own, _)| name.is_none_or(|name| *own == name)).map(|(_, it)| it)
        }
    };
    if let Some(operation) = operation {
        operation.node.selection_set.node.items = items;
    }
    Ok(())
}

/// The guard has bounded the depth and size of this walk.
fn collect<'a>(
    document: &'a ExecutableDocument,
    set: &'a SelectionSet,
    variables: &Variables,
    groups: &mut IndexMap<&'a Name, Vec<&'a Positioned<Field>>>,
) {
    for selection in set.items.iter().filter(|it| is_included(it.node.directives(), variables)) {
        let inner = match &selection.node {
            Selection::Field(field) => {
                groups.entry(&field.node.response_key().node).or_default().push(field);
                continue;
            }
            Selection::InlineFragment(inline) => Some(&inline.node.selection_set),
            Selection::FragmentSpread(spread) => {
                let fragment = document.fragments.get(&spread.node.fragment_name.node);
                fragment.map(|fragment| &fragment.node.selection_set)
            }
        };
        if let Some(inner) = inner {
            collect(document, &inner.node, variables, groups);
        }
    }
}

fn is_included(directives: &[Positioned<Directive>], variables: &Variables) -> bool {
    directives.iter().all(|Positioned { node: directive, .. }| {
        let condition = match directive.get_argument("if").map(|value| &value.node) {
            Some(Value::Variable(name)) => variables.get(name) == Some(&Const::Boolean(true)),
            literal => literal == Some(&Value::Boolean(true)),
        };
        match directive.name.node.as_str() {
            "skip" => !condition,
            "include" => condition,
            _ => true,
        }
    })
}

fn skipped(selection_set: Positioned<SelectionSet>) -> Positioned<Selection> {
    let pos = selection_set.pos;
    let name = |text| Positioned::new(Name::new(text), pos);
    let arguments = vec![(name("if"), Positioned::new(Value::Boolean(true), pos))];
    let directives = vec![Positioned::new(Directive { name: name("skip"), arguments }, pos)];
    let fragment = InlineFragment { type_condition: None, directives, selection_set };
    Positioned::new(Selection::InlineFragment(Positioned::new(fragment, pos)), pos)
}
