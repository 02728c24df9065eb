//! The timeline, with a lane of keys for each animated field.

use ivlab::document::Document;
use ivlab::edit::model::keyframes::{self, Timeline, Track, Tracks, present_value};
use ivlab::edit::{Declined, Outcome, number, numbers};
use ivlab::scene::Located;
use ivlab::schema::Field;

use super::form::{self, Form, action};
use super::{follow_clock, joints, parse, pose, selected, show_problem, title, work};
use crate::clock::clock;
use crate::state::doc;

const MAX_SHOWN: usize = 60;

fn track(document: &mut Document, index: usize) -> Result<Track, Declined> {
    Tracks::of(document).list.into_iter().nth(index).ok_or("That track is no longer there.".into())
}

/// Keys fields at the values that they have now.
fn key(document: &mut Document, fields: &[(Located, Field)]) -> Outcome {
    let (tracks, mut edits) = (Tracks::of(document), Vec::new());
    for (at, field) in fields {
        let value = present_value(document, at, *field);
        edits.extend(tracks.set_key(document, at, *field, &value)?);
    }
    Ok(edits)
}

fn key_tracks(document: &mut Document) -> Outcome {
    let fields: Vec<_> = Tracks::of(document).list.into_iter().map(|track| (track.at, track.field)).collect();
    key(document, &fields)
}

fn key_joints(document: &mut Document) -> Outcome {
    let free = joints::chain(document)?.joints.into_iter().filter(|joint| joint.is_free);
    key(document, &free.map(|joint| (joint.at, joint.field)).collect::<Vec<_>>())
}

fn retime(change: &dyn Fn(Timeline) -> Result<Timeline, Declined>) {
    work::edit(&|document| {
        let tracks = Tracks::of(document);
        tracks.set_timeline(document, change(tracks.timeline())?)
    });
}

pub fn describe(form: &mut Form) {
    follow_clock();
    let document = &mut *doc();
    let tracks = Tracks::of(document);
    if tracks.list.is_empty() {
        form.note("Choose what to animate, and its pose becomes the first key. Then go to another time, and pose it again.");
    } else {
        timeline(form, document, &tracks);
    }
    show_problem(form);
    tracks.faults.iter().take(5).for_each(|fault| form.warning(fault));

    form.heading("Animate");
    let Ok((_, at)) = selected(document) else {
        return form
            .note("Select the end of an arm, a transform, a material or any other node with numbers.");
    };
    let offer = |field| {
        let start = move |_: &str| {
            pose(&|document| {
                let at = selected(document)?.1;
                key(document, &[(at, field)])
            });
        };
        form::button(at.node.field_name(field), action(start))
    };
    let mut buttons: Vec<_> = keyframes::candidates(&at.node).into_iter().map(offer).collect();
    if joints::chain(document).is_ok_and(|chain| chain.joints.iter().any(|joint| joint.is_free)) {
        buttons.insert(0, form::button("Its joints", action(|_| pose(&key_joints))));
    }
    form.note(&match buttons.is_empty() {
        true => format!("{} has nothing more to animate.", title(&at)),
        false => format!("Set a key for {}:", title(&at)),
    });
    form.buttons(buttons);
}

fn timeline(form: &mut Form, document: &mut Document, tracks: &Tracks) {
    let timeline = tracks.timeline();
    let now = timeline.place(document.time());
    let go = action(|value| parse(value).into_iter().for_each(|time| clock().scrub(time[0].max(0.0).into())));
    let mut time = form::slider("Time on the timeline", &number(now), [0.0, timeline.length], 0.01, go);
    form.field("Time", time.split_off(1));
    form.row("scrubber", time);
    for (index, each) in tracks.list.iter().enumerate().take(MAX_SHOWN) {
        let name = match each.field {
            Field::angle => title(&each.at).into(),
            field => format!("{} {}", title(&each.at), each.at.node.field_name(field)),
        };
        let set = action(move |value| {
            pose(&|document| {
                let Track { at, field, .. } = track(document, index)?;
                Tracks::of(document).set_key(document, &at, field, &parse(value)?)
            });
        });
        let value = numbers(&present_value(document, &each.at, each.field));
        form.row("field track", vec![form::label(&name), form::text(&name, &value, set)]);
        let mark = |key: &keyframes::Key| {
            let (time, label) = (key.time, format!("Key of {name} at {} s", key.time));
            let mark = form::button("", action(move |_| clock().scrub(time.into()))).pressed(time == now);
            let place = format!("left:{}%", (time / timeline.length).min(1.0) * 100.0);
            mark.with("style", &place).with("aria-label", &label).with("title", &label)
        };
        form.row("lane", each.keys.iter().map(mark).collect());
        if each.is_changed_by_hand {
            let restore = move |_: &str| {
                work::edit(&|document| {
                    let track = track(document, index)?;
                    track.write(document, &track.keys, track.timeline, true)
                });
            };
            form.warning("Its engines were changed by hand. Writing keys would discard those changes.");
            form.buttons(vec![form::button("Discard them", action(restore))]);
        }
    }
    let remove = move |_: &str| {
        work::edit(&|document| Tracks::of(document).each(&mut |track| track.remove_key(document, now)))
    };
    let is_on_key = tracks.times().contains(&now);
    let remove = form::button("Remove keys", action(remove));
    let remove = if is_on_key { remove } else { remove.with("disabled", "") };
    form.buttons(vec![form::button("Set keys", action(|_| pose(&key_tracks))), remove]);
    let shift = action(move |value| {
        let to = parse(value).map(|to| timeline.place(to[0].min(timeline.length).into()));
        work::edit(&|document| {
            Tracks::of(document).each(&mut |track| track.move_key(document, now, to.clone()?))
        });
        to.into_iter().for_each(|to| clock().scrub(to.into()));
    });
    let shift = form::text("Move these keys to", "", shift).with("placeholder", "another time");
    form.field("Move to", vec![if is_on_key { shift } else { shift.with("disabled", "") }]);

    form.heading("Timeline");
    let length = action(|value| retime(&|old| Ok(Timeline { length: parse(value)?[0], ..old })));
    form.field("Seconds", vec![form::text("Length in seconds", &number(timeline.length), length)]);
    let eased = action(|value| retime(&|old| Ok(Timeline { eased: value == "eased", ..old })));
    let (options, motion) =
        (vec!["linear".into(), "eased".into()], if timeline.eased { "eased" } else { "linear" });
    form.field("Motion", vec![form::select("Motion", options, motion, eased)]);
    let looping = action(|value| retime(&|old| Ok(Timeline { looping: value == "on", ..old })));
    form.field("Loop", vec![form::checkbox("Loop", timeline.looping, looping)]);
}
