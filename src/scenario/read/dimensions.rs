//! `[dimensions]`, and the dimensions that come to exist by being used.

use std::path::Path;

use chunkloom_actors::model::{Dimension, Y_LIMIT};

use crate::engine::WantedHeight;
use crate::format::input::document::{Node, Value};
use crate::format::input::error::{Origin, Problem, ScenarioError};
use crate::format::text::{nearest, quoted};
use crate::scenario::script::DimensionIndex;
use crate::scenario::{DimensionSpec, USUAL_DIMENSIONS};

/// The overworld is at index 0.
pub(super) struct Dimensions(Vec<DimensionSpec>);

impl Dimensions {
    pub(super) fn declared(node: Option<&Node>, folder: &Path) -> Result<Self, ScenarioError> {
        let mut dimensions = Self(vec![DimensionSpec::implicit(Dimension::OVERWORLD)]);
        let mut seen = Vec::new();
        for entry in node.map(Node::entries).transpose()?.unwrap_or_default() {
            let origin = &entry.key_origin;
            let dimension = parse(&entry.key, origin)?;
            // An override may use another name for the dimension that it changes.
            if seen.contains(&dimension) && !origin.is_flag() {
                let cause = format!("{} declares `{dimension}` a second time", quoted(&entry.key));
                return Err(origin.error(cause, "keep one of the two tables"));
            }
            seen.push(dimension.clone());
            let index = dimensions.add(dimension, origin)?;
            if let Some(generator) = super::generators::read(entry, folder)? {
                dimensions.0[usize::from(index)].generator = Some(generator);
            }
            read_height(entry, &mut dimensions.0[usize::from(index)])?;
        }
        Ok(dimensions)
    }

    /// The dimension that `node` names, which must be declared or one of the usual three.
    pub(super) fn named(&mut self, node: &Node) -> Result<DimensionIndex, ScenarioError> {
        let dimension = match node.value {
            Value::Integer(number) => parse(&number.to_string(), &node.origin)?,
            _ => parse(node.text()?, &node.origin)?,
        };
        if self.exists(&dimension) {
            return self.add(dimension, &node.origin);
        }
        let known = self.by_index().into_iter().chain(USUAL_DIMENSIONS);
        let known: Vec<_> = known.map(String::from).collect();
        let advice = match nearest(dimension.name(), &known) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("declare it with `[dimensions.\"{dimension}\"]`"),
        };
        Err(node.origin.error(format!("unknown dimension `{dimension}`"), advice))
    }

    pub(super) fn exists(&self, dimension: &Dimension) -> bool {
        USUAL_DIMENSIONS.contains(dimension) || self.0.iter().any(|it| it.dimension == *dimension)
    }

    /// The index of `dimension`, which is created if it is new.
    pub(super) fn add(
        &mut self,
        dimension: Dimension,
        origin: &Origin,
    ) -> Result<DimensionIndex, ScenarioError> {
        let index = self.0.iter().position(|it| it.dimension == dimension).unwrap_or_else(|| {
            self.0.push(DimensionSpec::implicit(dimension));
            self.0.len() - 1
        });
        DimensionIndex::try_from(index).map_err(|_| {
            Problem::new("this is past the limit of 256 dimensions", "use fewer").at(origin.place())
        })
    }

    pub(super) fn get(&self, index: DimensionIndex) -> &Dimension {
        &self.0[usize::from(index)].dimension
    }

    pub(super) fn by_index(&self) -> Vec<Dimension> {
        self.0.iter().map(|spec| spec.dimension.clone()).collect()
    }

    pub(super) fn into_sorted(mut self) -> Vec<DimensionSpec> {
        self.0.sort_by(|a, b| a.dimension.cmp(&b.dimension));
        self.0
    }
}

fn read_height(node: &Node, spec: &mut DimensionSpec) -> Result<(), ScenarioError> {
    let table = node.unchecked_table()?;
    let whole_subchunks = |node: &Node, least, most| match node.integer(least, most)? {
        value if value % 16 == 0 => Ok(value),
        _ => Err(node.mismatch("a multiple of 16", "a dimension is made of whole subchunks")),
    };
    let min_y = table.read("min_y", |it| whole_subchunks(it, -Y_LIMIT, Y_LIMIT - 16))?;
    let blocks = table.read("height", |it| whole_subchunks(it, 16, 2 * Y_LIMIT))?;
    spec.height = WantedHeight { min_y, blocks: blocks.map(i32::unsigned_abs) }.or(spec.height);
    let place =
        table.get("height").or(table.get("min_y")).map_or(&node.key_origin, |it| &it.origin);
    let height = spec.height.over(&spec.dimension, None);
    height.map(drop).map_err(|cause| place.error(cause, "lower `min_y` or `height`"))
}

fn parse(name: &str, origin: &Origin) -> Result<Dimension, ScenarioError> {
    name.parse().map_err(|_| {
        origin.error(
            format!("{} cannot name a dimension", quoted(name)),
            "use up to 64 letters, digits, `_`, `-` and `.`, after an optional `namespace:`",
        )
    })
}
