//! From declarations to a graph that can run: order the stages, split them into shards, keep
//! conflicting nodes apart, and number all in plan order.

use std::collections::HashSet;
use std::ops::Range;

use super::builder::Stage;
use super::plan::{Edge, PipelinePlan, Reason, shard_name};
use super::raw::{Binder, Body, Claim, Data, Shape};
use super::{BuildError, conflicts};
use crate::limits;
use crate::plan::{Edges, NodeId, Outline, PlanError};
use crate::store::Map;

pub(super) struct Layout<W> {
    pub(super) bodies: Vec<Box<dyn Body<W>>>,
    pub(super) data: Data,
    pub(super) shape: Shape,
    pub(super) plan: PipelinePlan,
}

/// The nodes after sharding, in declaration order.
struct Nodes<W> {
    bodies: Vec<Box<dyn Body<W>>>,
    claims: Vec<Vec<Claim>>,
    shards: Vec<(u32, u32)>,
    of_stage: Vec<Range<u32>>,
}

pub(super) fn lay_out<W>(mut stages: Vec<Stage<W>>, data: Data) -> Result<Layout<W>, BuildError> {
    // Closures keep their order. Systems follow by name, so that their order of adding cannot show.
    stages.sort_by_key(|stage| stage.system.as_ref().map(|(system, _)| (system.name, system.type_name)));
    name_dependencies(&mut stages)?;
    let stage_edges = order_stages(&stages)?;
    let nodes = split(&mut stages, &data)?;
    let declared = shard_edges(&stage_edges, &nodes.of_stage);

    let mut edges: Vec<_> = (0..declared.nodes())
        .flat_map(|node| declared.of(node).iter().map(move |&earlier| (earlier as usize, node)))
        .map(|ends| Edge::new(ends, Reason::Declared))
        .collect();
    edges.extend(conflicts::order(&stage_edges, &nodes.of_stage, &declared, &nodes.claims, data.len()));
    edges.sort_by_key(|edge| (edge.to, edge.from));

    let mut outline = Outline::with_capacity(nodes.bodies.len(), edges.len());
    let mut rest = edges.iter().peekable();
    for name in stages.iter().zip(&nodes.of_stage).flat_map(|(stage, nodes)| node_names(stage, nodes.len())) {
        let id = outline.add(&name);
        std::iter::from_fn(|| rest.next_if(|edge| edge.to == id)).for_each(|edge| outline.after(&edge.from));
    }
    let plan = outline.plan().map_err(|error| plan_error(error, &stages))?;
    let (bodies, shape) = renumber(nodes.bodies, &nodes.shards, plan.order_ids(), &edges);
    Ok(Layout { bodies, data, shape, plan: PipelinePlan::new(plan, edges) })
}

/// Turns dependencies by type into dependencies by name, and each `before` into an `after`.
fn name_dependencies<W>(stages: &mut [Stage<W>]) -> Result<(), BuildError> {
    let present: HashSet<_> = stages.iter().flat_map(|stage| &stage.system).map(|(system, _)| system.id).collect();
    for stage in stages.iter_mut() {
        let Some((system, order)) = &stage.system else { continue };
        if let Some(missing) = order.after.iter().chain(&order.before).find(|other| !present.contains(&other.id)) {
            return Err(BuildError::MissingSystem { wanted_by: system.type_name, system: missing.type_name });
        }
        stage.after.extend(order.after.iter().map(|other| other.name.to_owned()));
        stage.before.extend(order.before.iter().map(|other| other.name.to_owned()));
    }
    // Borrowed, because the holes that copies leave would scatter the nodes' boxes (row 13).
    let numbers: Map<_, usize> = stages.iter().map(|stage| stage.name.as_str()).zip(0..).collect();
    let mut turned = Vec::new();
    for Stage { name, before, .. } in &*stages {
        for successor in before {
            let unknown = || BuildError::UnknownSuccessor { wanted_by: name.clone(), successor: successor.clone() };
            turned.push((*numbers.get(successor.as_str()).ok_or_else(unknown)?, name.clone()));
        }
    }
    turned.into_iter().for_each(|(number, earlier)| stages[number].after.push(earlier));
    Ok(())
}

fn order_stages<W>(stages: &[Stage<W>]) -> Result<Edges, BuildError> {
    let mut outline = Outline::with_capacity(stages.len(), 0);
    for stage in stages {
        outline.add(&stage.name);
        stage.after.iter().for_each(|earlier| outline.after(earlier));
    }
    outline.check().map(|(after, _)| after.into_owned()).map_err(|error| plan_error(error, stages))
}

fn plan_error<W>(error: PlanError, stages: &[Stage<W>]) -> BuildError {
    let named = match &error {
        PlanError::Duplicate { name } | PlanError::UnknownDependency { wanted_by: name, .. } => {
            std::slice::from_ref(name)
        }
        PlanError::Cycle { cycle, .. } => cycle,
    };
    let systems = stages.iter().filter_map(|stage| stage.system.as_ref().filter(|_| named.contains(&stage.name)));
    let systems = systems.map(|(system, _)| (system.name, system.type_name)).collect();
    BuildError::Plan { error, systems }
}

fn split<W>(stages: &mut [Stage<W>], data: &Data) -> Result<Nodes<W>, BuildError> {
    let mut nodes = Nodes { bodies: vec![], claims: vec![], shards: vec![], of_stage: vec![] };
    for stage in stages {
        let first = nodes.bodies.len();
        let mut shards = if stage.is_sharded { stage.shards } else { Some(1) };
        // Binding the first shard tells how many there are.
        for shard in 0.. {
            if shard > 0 && Some(shard) == shards {
                break;
            }
            let mut binder = Binder::new(data, stage.is_sharded.then_some(shard), shards);
            let body = (stage.make)(&mut binder).map_err(|misfit| BuildError::misfit(&stage.name, misfit))?;
            shards = binder.shards.filter(|&count| count > 0);
            let count = shards.ok_or_else(|| BuildError::NoShards { node: stage.name.clone() })?;
            if count > limits::SHARDS {
                return Err(BuildError::TooManyShards { node: stage.name.clone(), shards: count });
            }
            nodes.bodies.push(body);
            nodes.claims.push(binder.claims);
            nodes.shards.push((shard as u32, count as u32));
        }
        nodes.of_stage.push(first as u32..nodes.bodies.len() as u32);
    }
    Ok(nodes)
}

fn node_names<W>(stage: &Stage<W>, shards: usize) -> impl Iterator<Item = String> {
    (0..shards).map(|shard| if stage.is_sharded { shard_name(&stage.name, shard) } else { stage.name.clone() })
}

/// What each node is declared to come after, once each.
fn shard_edges(stage_edges: &Edges, of_stage: &[Range<u32>]) -> Edges {
    let of_node = |stage: usize, node: u32| {
        let own = &of_stage[stage];
        let awaited = |&earlier: &u32| match of_stage[earlier as usize].clone() {
            other if other.len() == own.len() => other.start + node - own.start..other.start + node - own.start + 1,
            other => other,
        };
        let mut earlier: Vec<_> = stage_edges.of(stage).iter().flat_map(awaited).collect();
        earlier.sort_unstable();
        earlier.dedup();
        earlier
    };
    (0..of_stage.len()).flat_map(|stage| of_stage[stage].clone().map(move |node| of_node(stage, node))).collect()
}

fn renumber<B>(bodies: Vec<B>, shards: &[(u32, u32)], order: &[NodeId], edges: &[Edge]) -> (Vec<B>, Shape) {
    let places = conflicts::places(order.iter().map(|node| node.index()));
    let successors = |wanted: fn(&&Edge) -> bool| {
        let mut lists = vec![Vec::new(); order.len()];
        for edge in edges.iter().filter(wanted) {
            lists[places[edge.from.index()] as usize].push(places[edge.to.index()]);
        }
        lists.into_iter().collect()
    };
    let shape = Shape {
        next: successors(|_| true),
        dependents: successors(|edge| edge.reason == Reason::Declared),
        shards: order.iter().map(|node| shards[node.index()]).collect(),
    };
    let mut bodies: Vec<_> = places.iter().zip(bodies).collect();
    bodies.sort_unstable_by_key(|(place, _)| **place);
    (bodies.into_iter().map(|(_, body)| body).collect(), shape)
}
