//! What the GraphQL specification says of variables, where the library does otherwise.

use std::collections::HashSet;

use async_graphql::{
    Name, Positioned, ServerError, ServerResult, Value as Const, Variables,
    parser::{
        parse_schema,
        types::{
            BaseType, DocumentOperations, ExecutableDocument, OperationDefinition, Selection,
            SelectionSet, Type, TypeSystemDefinition,
        },
    },
};
use async_graphql_value::Value;

/// Fills in defaults, which `@skip` and `@include` would not see, and refuses a missing variable
/// before anything has run. Gives the names of the optional ones that have no value.
pub fn complete(
    operation: &OperationDefinition,
    variables: &mut Variables,
) -> ServerResult<HashSet<Name>> {
    let (mut given, mut omitted) = (std::mem::take(variables), HashSet::new());
    // Those that are not declared are dropped.
    for definition in &operation.variable_definitions {
        let (name, kind) = (&definition.node.name.node, &definition.node.var_type.node);
        let default = || definition.node.default_value.as_ref().map(|it| it.node.clone());
        match given.remove(name).or_else(default) {
            Some(value) => drop(variables.insert(name.clone(), value)),
            None => drop(omitted.insert(name.clone())),
        }
        if !kind.nullable && matches!(variables.get(name), None | Some(Const::Null)) {
            let hint =
                if base_name(kind) == "Upload" { " Send it as a multipart file part." } else { "" };
            let message = format!("The variable ${name} of type {kind} has no value.{hint}");
            return Err(ServerError::new(message, Some(definition.pos)));
        }
    }
    Ok(omitted)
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
pub fn check_types(document: &ExecutableDocument, known: &HashSet<String>) -> ServerResult<()> {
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

/// Takes out each argument and input field whose value is an omitted variable, so that its default
/// applies. The library would pass null instead, and skip validating the rest of the argument.
pub fn remove_omitted(document: &mut ExecutableDocument, omitted: &HashSet<Name>) {
    if omitted.is_empty() {
        return;
    }
    let mut pruner = Pruner { omitted, used: HashSet::new() };
    let mut operations: Vec<_> = match &mut document.operations {
        DocumentOperations::Single(only) => vec![&mut only.node],
        DocumentOperations::Multiple(all) => all.values_mut().map(|it| &mut it.node).collect(),
    };
    operations.iter_mut().for_each(|it| pruner.selections(&mut it.selection_set.node));
    document
        .fragments
        .values_mut()
        .for_each(|it| pruner.selections(&mut it.node.selection_set.node));
    // Or they would now count as unused.
    for operation in operations {
        operation.variable_definitions.retain(|it| !pruner.used.contains(&it.node.name.node));
    }
}

struct Pruner<'a> {
    omitted: &'a HashSet<Name>,
    used: HashSet<Name>,
}

impl Pruner<'_> {
    fn selections(&mut self, set: &mut SelectionSet) {
        for Positioned { node: selection, .. } in &mut set.items {
            for directive in selection.directives_mut() {
                directive.node.arguments.retain_mut(|(_, value)| self.keeps(&mut value.node));
            }
            match selection {
                Selection::Field(field) => {
                    field.node.arguments.retain_mut(|(_, value)| self.keeps(&mut value.node));
                    self.selections(&mut field.node.selection_set.node);
                }
                Selection::InlineFragment(inline) => {
                    self.selections(&mut inline.node.selection_set.node)
                }
                Selection::FragmentSpread(_) => {}
            }
        }
    }

    fn keeps(&mut self, value: &mut Value) -> bool {
        match value {
            Value::Variable(name) if self.omitted.contains(name) => {
                self.used.insert(name.clone());
                return false;
            }
            Value::Object(fields) => fields.retain(|_, field| self.keeps(field)),
            Value::List(items) => {
                for item in items {
                    if !self.keeps(item) {
                        *item = Value::Null;
                    }
                }
            }
            _ => {}
        }
        true
    }
}
