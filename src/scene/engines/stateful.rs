//! The engines that count, time and hold. Each takes a step of any length, and tells how often its
//! outputs were touched in it, so that nothing is lost between two steps.

use super::signal::{Inputs, Signal, Touch, floats, int};
use crate::schema::{Field, Kind};
use crate::syntax::Node;

const RETRIGGERABLE: i32 = 1;
const HOLD_FINAL: i32 = 2;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Memory {
    started: bool,
    /// The clock and `timeIn` at the last step.
    now: f64,
    time_in: f64,
    /// Seconds for a timer, steps for a Counter, and cycles for a TimeCounter.
    progress: f64,
    active: bool,
}

/// Whether the engine's outputs depend on what this input was earlier, if it changes.
pub(super) fn remembers(node: &Node, input: Field) -> bool {
    match node.kind {
        Kind::ElapsedTime | Kind::TimeCounter | Kind::OneShot => input != Field::timeIn,
        Kind::Gate => input != Field::input || !node.bool(Field::enable),
        Kind::Counter | Kind::OnOff => true,
        _ => false,
    }
}

/// Takes one step, and tells whether the engine is one of these.
pub(super) fn run(inputs: &Inputs, memory: &mut Memory, outputs: &mut [Signal]) -> bool {
    match (inputs.node.kind, outputs) {
        (Kind::ElapsedTime, [time_out]) => elapsed_time(inputs, memory, time_out),
        (Kind::TimeCounter, [output, sync_out]) => time_counter(inputs, memory, output, sync_out),
        (Kind::Counter, [output, sync_out]) => counter(inputs, memory, output, sync_out),
        (Kind::OneShot, [time_out, is_active, ramp]) => one_shot(inputs, memory, [time_out, is_active, ramp]),
        (Kind::OnOff, [is_on, is_off]) => on_off(inputs, memory, is_on, is_off),
        (Kind::Gate, [output]) => gate(inputs, memory, output),
        _ => return false,
    }
    (memory.started, memory.now, memory.time_in) = (true, inputs.now, inputs.number(Field::timeIn));
    true
}

/// How far `timeIn` has moved in this step.
fn passed(inputs: &Inputs, memory: &Memory) -> f64 {
    inputs.number(Field::timeIn) - memory.time_in
}

/// How far it has moved since a touch in this step.
fn passed_since(touch: Touch, inputs: &Inputs, memory: &Memory) -> f64 {
    let step = inputs.now - memory.now;
    if step > 0.0 { passed(inputs, memory) * ((inputs.now - touch.at) / step).clamp(0.0, 1.0) } else { 0.0 }
}

fn elapsed_time(inputs: &Inputs, memory: &mut Memory, time_out: &mut Signal) {
    let (reset, on) = (inputs.touch(Field::reset), inputs.bool(Field::on));
    let speed = if on { inputs.number(Field::speed) } else { 0.0 };
    memory.progress = match reset.happened() {
        true => speed * passed_since(reset, inputs, memory),
        false => memory.progress + speed * passed(inputs, memory),
    };
    let paused = inputs.bool(Field::pause);
    if !paused || !memory.started || reset.happened() {
        time_out.set_seconds(if paused { 0.0 } else { memory.progress });
    }
    let flows = on && !paused && inputs.touches().any(Touch::happened);
    time_out.touch.renew((flows || reset.happened()).into(), inputs.now);
}

/// The values that a counter goes through.
struct Steps {
    min: i32,
    step: i32,
    count: i32,
}

impl Steps {
    fn of(inputs: &Inputs) -> Self {
        let short = |field| i32::from(inputs.int(field) as i16);
        let (min, step) = (short(Field::min), short(Field::step));
        Self { min, step, count: (short(Field::max) - min).checked_div(step).unwrap_or(0).max(0) + 1 }
    }

    /// The step that `reset` asks for, if it has just been set.
    fn reset(&self, inputs: &Inputs, memory: &Memory) -> Option<i32> {
        let set = inputs.touch(Field::reset).happened() || (!memory.started && inputs.node.has(Field::reset));
        let index =
            || (i32::from(inputs.int(Field::reset) as i16) - self.min).checked_div(self.step).unwrap_or(0);
        set.then(|| index().clamp(0, self.count - 1))
    }
}

fn counter(inputs: &Inputs, memory: &mut Memory, output: &mut Signal, sync_out: &mut Signal) {
    let (steps, trigger) = (Steps::of(inputs), inputs.touch(Field::trigger));
    let reset = steps.reset(inputs, memory);
    let index = reset.map_or(memory.progress + f64::from(trigger.count), f64::from);
    memory.progress = index % f64::from(steps.count);
    output.value = int(steps.min + steps.step * memory.progress as i32);
    let touch = inputs.touches().fold(Touch::default(), Touch::or);
    output.touch.renew(touch.count, touch.at);
    sync_out.touch.renew((index / f64::from(steps.count)) as u32, trigger.at);
}

fn time_counter(inputs: &Inputs, memory: &mut Memory, output: &mut Signal, sync_out: &mut Signal) {
    let steps = Steps::of(inputs);
    let count = f64::from(steps.count);
    let duty = Some(inputs.floats(Field::duty)).filter(|duty| duty.len() == steps.count as usize);
    let duty = duty.filter(|duty| inputs.budget.spend(duty.len()).is_some()).unwrap_or_default();
    let sum = |shares: &[f32]| shares.iter().map(|&share| f64::from(share.max(0.0))).sum::<f64>();
    let total = sum(duty);
    // Where in a cycle, from 0 to 1, a step starts.
    let start = |index: f64| if total > 0.0 { sum(&duty[..index as usize]) / total } else { index / count };
    // The number of whole steps in a number of cycles. A step that starts at this instant counts.
    let steps_in = |cycles: f64| {
        let (whole, part) = ((cycles + 1e-7).floor(), (cycles + 1e-7).rem_euclid(1.0));
        let ends = duty.iter().scan(0.0, |end, &share| {
            *end += f64::from(share.max(0.0)) / total;
            Some(*end)
        });
        let index =
            if total > 0.0 { ends.take_while(|&end| end <= part).count() as f64 } else { part * count };
        whole * count + index.floor().min(count - 1.0)
    };

    let rate = if inputs.bool(Field::on) { inputs.number(Field::frequency) } else { 0.0 };
    let (sync, reset) = (inputs.touch(Field::syncIn), inputs.touch(Field::reset));
    let (from, seconds) = match steps.reset(inputs, memory) {
        _ if sync.happened() => (0.0, passed_since(sync, inputs, memory)),
        Some(index) if memory.started => (start(index.into()), passed_since(reset, inputs, memory)),
        Some(index) => (start(index.into()), passed(inputs, memory)),
        None => (memory.progress, passed(inputs, memory)),
    };
    memory.progress = Some(from + rate * seconds).filter(|cycles| cycles.is_finite()).unwrap_or(from);
    let (before, after) = (steps_in(from), steps_in(memory.progress));
    let (cycle, index) = ((after / count).floor(), after.rem_euclid(count));
    // The clock when the counter stood at `cycles`.
    let clock = |cycles: f64| {
        let share = (memory.progress - cycles) / (memory.progress - from);
        inputs.now - if share > 0.0 { share.min(1.0) * (inputs.now - memory.now) } else { 0.0 }
    };
    output.value = int(steps.min + steps.step * index as i32);
    let changes = ((after - before).abs() as u32).max((sync.happened() || reset.happened()).into());
    output.touch.renew(changes, clock(cycle + start(index)));
    sync_out.touch.renew((cycle - (before / count).floor()).abs() as u32, clock(cycle));
}

fn one_shot(inputs: &Inputs, memory: &mut Memory, outputs: [&mut Signal; 3]) {
    let (trigger, flags) = (inputs.touch(Field::trigger), inputs.int(Field::flags));
    let (duration, was_active) = (inputs.number(Field::duration).max(0.0), memory.active);
    if memory.active {
        memory.progress += passed(inputs, memory);
    }
    let since = passed_since(trigger, inputs, memory);
    let was_free = !memory.active || memory.progress - since >= duration - 1e-7;
    if trigger.happened() && (was_free || flags & RETRIGGERABLE != 0) {
        (memory.active, memory.progress) = (true, since);
    }
    let mut ramp = if duration > 0.0 { (memory.progress / duration).clamp(0.0, 1.0) } else { 1.0 };
    if inputs.bool(Field::disable) {
        (memory.active, memory.progress) = (false, 0.0);
    } else if memory.active && memory.progress >= duration {
        memory.active = false;
        memory.progress = if flags & HOLD_FINAL != 0 { duration.max(f64::MIN_POSITIVE) } else { 0.0 };
    }
    if memory.progress == 0.0 {
        ramp = 0.0;
    }
    let [time_out, is_active, ramp_out] = outputs;
    time_out.set_seconds(memory.progress);
    (is_active.value, ramp_out.value) = (int(memory.active), floats(&[ramp as f32]));
    let flows = was_active || memory.active || trigger.happened();
    time_out.touch.renew(flows.into(), inputs.now);
    ramp_out.touch.renew(flows.into(), inputs.now);
    is_active.touch.renew((was_active != memory.active).into(), inputs.now);
}

fn on_off(inputs: &Inputs, memory: &mut Memory, is_on: &mut Signal, is_off: &mut Signal) {
    let mut touches = [Field::on, Field::off, Field::toggle].map(|field| (field, inputs.touch(field)));
    touches.sort_by(|a, b| a.1.at.total_cmp(&b.1.at));
    for (field, touch) in touches.into_iter().filter(|(_, touch)| touch.happened()) {
        memory.active =
            if field == Field::toggle { memory.active ^ (touch.count % 2 == 1) } else { field == Field::on };
    }
    let touch = inputs.touches().fold(Touch::default(), Touch::or);
    (is_on.value, is_off.value) = (int(memory.active), int(!memory.active));
    (is_on.touch, is_off.touch) = (touch, touch);
}

/// A gate starts with what its input is at time 0, even when it is shut.
fn gate(inputs: &Inputs, memory: &Memory, output: &mut Signal) {
    let open = inputs.bool(Field::enable);
    let touch =
        if open { inputs.touches().fold(Touch::default(), Touch::or) } else { inputs.touch(Field::trigger) };
    if open || touch.happened() || !memory.started {
        output.value = inputs.value(Field::input);
    }
    output.touch.renew(touch.count, touch.at);
    output.touch.ever |= touch.ever;
}
