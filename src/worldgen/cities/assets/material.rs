//! The value of a character or of a roadwork: a block, or weighted blocks.

use super::error::AssetResult;
use super::{Material, Variant, entities, fields, states};
use crate::format::input::document::{Node, Value};
use crate::format::text::{clipped, nearest, quoted};
use crate::{BlockState, Registry};

const MAX_BLOCK_CHARS: usize = 256;

/// Each state that a material can place, with what a blast makes of it.
pub(super) type Damage = Vec<(BlockState, BlockState)>;

/// With no `damage` to add to, `damaged` is refused.
pub(super) fn read(
    node: &Node,
    registry: &Registry,
    mut damage: Option<&mut Damage>,
) -> AssetResult<Material> {
    let choices = match &node.value {
        Value::Array(items) => &items[..],
        _ => std::slice::from_ref(node),
    };
    let variants = choices.iter().map(|it| choice(it, &node.key, registry, damage.as_deref_mut()));
    fields::weighted(node, variants.collect::<AssetResult<_>>()?)
}

fn choice(
    node: &Node,
    field: &str,
    registry: &Registry,
    damage: Option<&mut Damage>,
) -> AssetResult<(u32, Variant)> {
    let keys = ["block", "weight", "loot", "mob", "text", "damaged"];
    let details = match node.value {
        Value::Text(_) => None,
        Value::Table(_) => Some(fields::table(node, &keys[..5 + usize::from(damage.is_some())])?),
        _ => {
            let advice = "write \"stone\", or [{ block = \"stone\", weight = 3 }, \"andesite\"]";
            return Err(node.mismatch("a block or a list of blocks", advice));
        }
    };
    let detail = |key| details.and_then(|table| table.get(key));
    let block = details.map_or(Ok(node), |table| table.require("block", "\"stone\""))?;
    let mut whole = variant(block, field, registry)?;
    let entities = entities::read(&registry.name(whole.states[0]), details)?;
    whole.shines &= entities.is_empty();
    whole.entities = (!entities.is_empty()).then(|| entities.into());
    if let (Some(damaged), Some(damage)) = (detail("damaged"), damage) {
        let broken = variant(damaged, field, registry)?;
        damage.extend(whole.states.into_iter().zip(broken.states));
        for (sides, state) in whole.connected.iter().flat_map(|all| all.iter().enumerate()) {
            let form = broken.connected.as_ref().map_or(broken.states[0], |all| all[sides]);
            damage.push((*state, form));
        }
    }
    Ok((detail("weight").map_or(Ok(1), fields::weight)?, whole))
}

fn variant(node: &Node, field: &str, registry: &Registry) -> AssetResult<Variant> {
    let state = state(node, field, registry)?;
    // Leaves with no log near them would decay.
    let state = match registry.property(state, "persistent") {
        Some(_) => registry.with(state, "persistent", "true").unwrap_or(state),
        None => state,
    };
    let (states, connected) = (states::turns(state, registry), states::connected(state, registry));
    let name = registry.name(state);
    let is_glass = name.ends_with("glass") || name.ends_with("glass_pane");
    Ok(Variant { states, connected, entities: None, is_glass, shines: registry.light(state) > 0 })
}

fn state(node: &Node, field: &str, registry: &Registry) -> AssetResult<BlockState> {
    let text = clipped(node.text()?, MAX_BLOCK_CHARS);
    let refuse = |cause: &str, advice: &str| {
        node.origin.error(format!("in {}: {cause}", quoted(field)), advice)
    };
    // Any other namespace is kept as it is, which would hide this slip.
    if let Some((namespace, _)) = text.trim().split_once(':')
        && namespace != "minecraft"
        && nearest(namespace, &["minecraft"]).is_some()
        && registry.states(&text).is_err()
    {
        return Err(refuse(
            &format!("unknown block {}", quoted(&text)),
            "did you mean `minecraft:`?",
        ));
    }
    registry.block(&text).map_err(|error| {
        let error = error.to_string();
        let (cause, advice) = error.rsplit_once("; ").unwrap_or((&error, "use another block"));
        refuse(cause, advice)
    })
}

/// Refuses a material unless each of its blocks `fits`. `wanted` says what does, with an example.
pub(super) fn require(
    node: &Node,
    material: &Material,
    (wanted, example): (&str, &str),
    fits: impl Fn(&Variant) -> bool,
) -> AssetResult<()> {
    if material.0.iter().all(|(_, variant)| fits(variant)) {
        return Ok(());
    }
    let cause = format!("{} must be {wanted}", quoted(&node.key));
    Err(node.origin.error(cause, format!("use a block such as \"{example}\"")))
}
