//! What clients may know of a game's data and of block entities.

use std::sync::Arc;

use crate::model::{BlockEntity, Data, DataMap, DataValue, TYPED_FIELD, Tag};

/// The fields of Minecraft's block entities that its own server keeps from bystanders.
const USUALLY_PRIVATE: [&str; 5] = ["Items", "LootTable", "LootTableSeed", "Lock", "Command"];

/// Whose clients are told of a [`Data`] value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audience {
    /// All who see its entity, chunk or block entity, and everyone if it is global.
    Viewers,
    /// Only the player who has it.
    Owner,
}

/// The values of one map that have an audience, in the order in which their types were added.
pub(crate) type Shown = Option<Arc<[(Audience, DataValue)]>>;

struct ShownType {
    key: &'static str,
    audience: Audience,
    copy: fn(&DataMap) -> Option<DataValue>,
}

#[derive(Clone, Copy)]
pub(crate) struct EntityLimits {
    /// The updates of entities that one region gives its viewers in a mean tick.
    pub(crate) per_tick: usize,
    /// The entities that one viewer is told of.
    pub(crate) per_viewer: usize,
}

#[derive(Default)]
pub(crate) struct Visibility {
    types: Vec<ShownType>,
    /// The kinds of block entity, each with a field.
    pub(super) private_fields: Vec<(String, String)>,
    pub(crate) entity_limits: Option<EntityLimits>,
}

impl Visibility {
    pub(super) fn show<T: Data>(&mut self, audience: Audience) {
        self.types.retain(|it| it.key != T::KEY);
        self.types.push(ShownType { key: T::KEY, audience, copy: DataMap::show::<T> });
    }

    pub(crate) fn shows_data(&self) -> bool {
        !self.types.is_empty()
    }

    pub(crate) fn of_data(&self, data: &DataMap) -> Shown {
        let values: Vec<_> =
            self.types.iter().filter_map(|it| Some((it.audience, (it.copy)(data)?))).collect();
        (!values.is_empty()).then(|| values.into())
    }

    pub(crate) fn of_block_entity(&self, entity: &BlockEntity) -> BlockEntity {
        let is_shown = |key: &str| {
            self.types.iter().any(|it| it.key == key && it.audience == Audience::Viewers)
        };
        let mut shown = BlockEntity::new(&entity.id);
        for (field, tag) in entity.data.iter().filter(|(it, _)| !self.is_private(&entity.id, it)) {
            let mut tag = tag.clone();
            if let (TYPED_FIELD, Tag::Compound(values)) = (&**field, &mut tag) {
                values.retain(|key, _| is_shown(key));
                if values.is_empty() {
                    continue;
                }
            }
            shown.data.insert(field.clone(), tag);
        }
        shown
    }

    fn is_private(&self, kind: &str, field: &str) -> bool {
        // What lies on a campfire is there for all to see.
        (USUALLY_PRIVATE.contains(&field) && kind != "minecraft:campfire")
            || self.private_fields.iter().any(|(of, name)| of == kind && name == field)
    }
}

/// What one client must be told to get from `old` to `new`: each value that has changed, or the
/// key of one that is gone.
pub(super) fn difference(old: &Shown, new: &Shown, is_owner: bool) -> Vec<DataChange> {
    let seen = |shown: &'_ Shown| -> Vec<DataValue> {
        let all = shown.iter().flat_map(|values| values.iter());
        all.filter(|it| is_owner || it.0 == Audience::Viewers).map(|it| it.1.clone()).collect()
    };
    if old == new {
        return Vec::new();
    }
    let (old, new) = (seen(old), seen(new));
    let gone = old.iter().filter(|old| new.iter().all(|new| new.key() != old.key()));
    let gone: Vec<_> = gone.map(|it| DataChange::Removed(it.key().to_owned())).collect();
    new.into_iter().filter(|it| !old.contains(it)).map(DataChange::Set).chain(gone).collect()
}

/// A change of one value that a client sees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DataChange {
    /// It is new to the client, or has changed.
    Set(DataValue),
    /// The value with this [`Data::KEY`] is gone.
    Removed(String),
}
