//! Samples a scene over time, and merges the moments into one tree whose parts move, come and go.

use std::rc::Rc;

use glam::Affine3A;
use rustc_hash::FxHashMap;

use super::capture::{Capture, Recording, is_near};
use super::loss;
use super::model::{Content, Model, Motion, Part};
use crate::document::Document;

const SAMPLES_PER_SECOND: f64 = 30.0;
/// The fewest samples for one cycle of the fastest node.
const SAMPLES_PER_CYCLE: f64 = 16.0;
/// For a scene whose motion does not repeat, or not soon.
const USUAL_DURATION: f64 = 10.0;
const LONGEST_PERIOD: f64 = 120.0;
/// The most nodes that all samples together visit, and the range of the number of intervals.
const MAX_VISITS: u64 = 8_000_000;
const INTERVALS: (u64, u64) = (8, 20_000);

/// The scene from the document's time on. A `duration` of 0 asks for that one moment.
pub fn capture(document: &mut Document, duration: Option<f64>) -> Result<Model, String> {
    let (start, animated) = (document.time(), document.draw_list().animated);
    let mut recording = Recording::default();
    recording.animated = animated && duration != Some(0.0);
    let first = moment(document, &mut recording)?;
    if !recording.animated {
        recording.model.root = first;
        recording.model.losses.extend(animated.then_some(loss::ANIMATION));
    } else {
        let duration =
            duration.unwrap_or_else(|| common_period(&recording.periods, document.moment().animated));
        let fastest = recording.periods.iter().copied().fold(f64::INFINITY, f64::min);
        let wanted =
            (duration * SAMPLES_PER_SECOND.max(SAMPLES_PER_CYCLE / fastest) - 1e-3).ceil().max(1.0) as u64;
        let count = wanted.min((MAX_VISITS / recording.visits.max(1)).clamp(INTERVALS.0, INTERVALS.1));
        let times: Vec<f64> = (0..=count).map(|index| duration * index as f64 / count as f64).collect();
        let mut moments = vec![Some(first.into())];
        let sampled = times[1..].iter().try_for_each(|time| {
            document.set_time(start + time);
            moment(document, &mut recording).map(|parts| moments.push(Some(parts.into())))
        });
        document.set_time(start);
        sampled?;
        let model = &mut recording.model;
        model.root = merge(&moments, model);
        model.times = times.iter().map(|&time| time as f32).collect();
        if count < wanted {
            model.remarks.push(format!(
                "The animation's {duration:.1} seconds are sampled only {count} times. A shorter one is smoother."
            ));
        }
    }
    let mut model = recording.model;
    recording.changes.finish(&mut model);
    model.focus_cameras();
    model.losses.extend((!document.draw_list().sky.is_empty()).then_some("the background"));
    if model.summary(&model.root).shapes == 0 {
        return Err("the scene draws nothing that can be exported".into());
    }
    Ok(model)
}

fn moment(document: &mut Document, recording: &mut Recording) -> Result<Vec<Part>, String> {
    let mut capture = Capture::new(recording, document.time());
    document.traverse(|traversal, cache| traversal.observe(cache, &mut capture));
    if capture.is_whole {
        Ok(capture.finish())
    } else {
        Err("the scene unfolds to more nodes than one traversal may visit".into())
    }
}

/// The time after which all nodes are back at their start, so that the animation loops without a jump.
fn common_period(periods: &[f64], has_engines: bool) -> f64 {
    let longest = periods.iter().copied().fold(0.0, f64::max);
    let least = if has_engines { USUAL_DURATION.min(longest * 1000.0) } else { 0.0 };
    let is_whole = |cycles: f64| (cycles - cycles.round()).abs() < 1e-3;
    (1..=1000)
        .map(|count| longest * f64::from(count))
        .take_while(|&time| time > 0.0 && time <= LONGEST_PERIOD)
        .find(|time| *time >= least && periods.iter().all(|period| is_whole(time / period)))
        .unwrap_or(longest.clamp(USUAL_DURATION, LONGEST_PERIOD))
}

/// `moments` holds one group's parts at each time, and `None` where the group is not drawn.
fn merge(moments: &[Option<Rc<[Part]>>], model: &mut Model) -> Vec<Part> {
    let mut places = FxHashMap::default();
    let mut tracks: Vec<Vec<Option<&Part>>> = Vec::new();
    for (time, parts) in moments.iter().enumerate() {
        for part in parts.as_deref().unwrap_or_default() {
            let group = matches!(part.content, Content::Group(_));
            let place = *places.entry((part.slot, (!group).then_some(part.content))).or_insert(tracks.len());
            if place == tracks.len() {
                tracks.push(vec![None; moments.len()]);
            }
            tracks[place][time] = Some(part);
        }
    }
    let merged = tracks.iter().filter_map(|track| {
        let (first, present) = (*track.iter().flatten().next()?, || track.iter().flatten());
        let mut part = first.clone();
        if present().any(|other| other.content != first.content) {
            let inside = |part: &Option<&Part>| match part.as_ref()?.content {
                Content::Group(group) => Some(model.parts(group).clone()),
                _ => None,
            };
            let inside: Vec<_> = track.iter().map(inside).collect();
            let parts = merge(&inside, model);
            part.content = model.group(&parts);
        }
        let mut motion = Motion { matrices: Vec::new(), shown: Vec::new() };
        if present().any(|other| !is_near(&first.matrix, &other.matrix)) {
            let held = |last: &mut Affine3A, part: &Option<&Part>| {
                *last = part.map_or(*last, |part| part.matrix);
                Some(*last)
            };
            motion.matrices = track.iter().scan(first.matrix, held).collect();
        }
        if track.iter().zip(moments).any(|(part, group)| part.is_none() && group.is_some()) {
            motion.shown = track.iter().map(Option::is_some).collect();
        }
        part.motion = (motion.matrices.len() + motion.shown.len() > 0).then(|| motion.into());
        Some(part)
    });
    merged.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_animation_lasts_until_all_its_cycles_end_together() {
        assert_eq!(common_period(&[2.0, 5.0], false), 10.0);
        assert_eq!(common_period(&[0.5], false), 0.5);
        assert_eq!(common_period(&[4.0], true), 12.0);
        assert_eq!(common_period(&[], true), USUAL_DURATION);
        assert_eq!(common_period(&[17.0, 13.0], false), 17.0);
    }
}
