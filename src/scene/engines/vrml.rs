//! VRML97's TimeSensor and interpolators. Each is a function of its inputs alone.

use glam::{Quat, Vec3};

use super::signal::{Inputs, Signal, Touch, floats, int};
use super::stateless::rotation_numbers;
use crate::schema::{Field, Kind};
use crate::syntax::{Node, Value, axis_angle};

/// Whether the node is a TimeSensor that only an event can start. To a browser, whose clock counts
/// from 1970, a single cycle that began at 0 is long over.
pub(super) fn is_asleep(node: &Node) -> bool {
    node.kind == Kind::VRMLTimeSensor
        && (!node.bool(Field::enabled) || (!node.bool(Field::r#loop) && node.float(Field::startTime) <= 0.0))
}

pub(super) fn run(inputs: &Inputs, outputs: &mut [Signal]) -> Option<()> {
    match outputs {
        [fraction, time, cycle, active] => time_sensor(inputs, [fraction, time, cycle, active]),
        [output] if inputs.node.kind.field(Field::keyValue).is_some() => output.value = interpolate(inputs)?,
        _ => {}
    }
    Some(())
}

fn time_sensor(inputs: &Inputs, mut outputs: [&mut Signal; 4]) {
    let (now, start) = (inputs.number(Field::timeIn), inputs.number(Field::startTime));
    let (interval, stop) = (inputs.number(Field::cycleInterval), inputs.number(Field::stopTime));
    let looping = inputs.bool(Field::r#loop);
    let wakes = looping || start > 0.0 || inputs.touch(Field::startTime).ever;
    if !(inputs.bool(Field::enabled) && wakes && interval > 0.0 && now >= start) {
        outputs.iter_mut().for_each(|output| **output = Signal::default());
        return;
    }
    let last = if looping { f64::INFINITY } else { start + interval };
    let end = if stop > start { stop.min(last) } else { last };
    let at = now.min(end);
    let cycles = (at - start) / interval;
    // The last cycle ends at 1, and any other goes straight on to the next one's 0.
    let whole = if at < end { cycles.floor() } else { (cycles - 1e-9).ceil() - 1.0 }.max(0.0);
    let [fraction, time, cycle, active] = outputs;
    let since = |at: f64| Touch { count: u32::from(now <= end), ever: true, at };
    (fraction.value, fraction.touch) = (floats(&[(cycles - whole) as f32]), since(at));
    time.set_seconds(at);
    cycle.set_seconds(start + whole * interval);
    (time.touch, cycle.touch) = (since(at), since(start + whole * interval));
    (active.value, active.touch) = (int(now < end), since(if now < end { start } else { end }));
}

fn interpolate(inputs: &Inputs) -> Option<Value> {
    let (keys, values) = (inputs.floats(Field::key), inputs.floats(Field::keyValue));
    let kind = inputs.node.kind;
    let ty = kind.output_named("value_changed")?.ty;
    let arity = ty.element.arity();
    let size = if ty.many { (values.len() / arity).checked_div(keys.len())? * arity } else { arity };
    let keys = &keys[..keys.len().min(values.len().checked_div(size)?)];
    let fraction = inputs.number(Field::set_fraction) as f32;
    let next = keys.partition_point(|&key| key <= fraction);
    let (from, to) = (next.saturating_sub(1), next.min(keys.len().checked_sub(1)?));
    let share = if keys[to] > keys[from] { (fraction - keys[from]) / (keys[to] - keys[from]) } else { 0.0 };
    let [from, to] = [from, to].map(|key| &values[key * size..][..size]);
    inputs.budget.spend(size)?;
    let blended: Vec<f32> = match kind {
        Kind::VRMLOrientationInterpolator => {
            rotation_numbers(axis_angle(*from.first_chunk()?).slerp(axis_angle(*to.first_chunk()?), share))
                .into()
        }
        Kind::VRMLNormalInterpolator => {
            let turned = |(&from, &to): (&[f32; 3], &[f32; 3])| {
                let [from, to] = [from, to].map(|normal| Vec3::from(normal).normalize_or(Vec3::Z));
                (Quat::IDENTITY.slerp(Quat::from_rotation_arc(from, to), share) * from).to_array()
            };
            from.as_chunks().0.iter().zip(to.as_chunks().0).flat_map(turned).collect()
        }
        _ => from.iter().zip(to).map(|(from, to)| from * (1.0 - share) + to * share).collect(),
    };
    Some(Value::Floats(blended.into()))
}
