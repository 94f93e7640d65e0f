//! Finding the operation to run, and collecting its root fields as the specification does.

use async_graphql::{
    Name, Positioned, ServerError, ServerResult, Value as Const, Variables,
    indexmap::IndexMap,
    parser::types::{
        Directive, DocumentOperations, ExecutableDocument, Field, InlineFragment,
        OperationDefinition, OperationType, Selection, SelectionSet,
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

/// Makes root fields with the same response key one field. The library would run each, so that a
/// mutation took effect twice, or a page was pieced together from two different reads.
pub fn merge(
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
