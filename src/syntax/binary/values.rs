//! Reads the value of each type of field.

use super::input::{Read, fault};
use super::is_double;
use super::read::{Open, Reader, Version};
use crate::schema::{Element, Field, FieldType, Scalar};
use crate::syntax::encoding::decode;
use crate::syntax::hints::unusable_image;
use crate::syntax::{Note, Numbers, Value};

impl Reader<'_> {
    #[inline]
    pub(super) fn value(&mut self, open: &mut Open, field: Field, ty: FieldType) -> Read<Value> {
        let element = ty.element;
        let size = element.arity() * if is_double(element) { 8 } else { 4 };
        let count = if ty.many { self.input.count(size)? } else { 1 };
        if element.scalar() != Scalar::Node {
            return self.plain_value(open, field, element, count, size);
        }
        let mut nodes = Vec::new();
        for _ in 0..count {
            nodes.extend(self.child(open.start));
            if self.fault.is_some() {
                break;
            }
        }
        Ok(Value::Nodes(nodes.into()))
    }

    fn plain_value(
        &mut self,
        open: &mut Open,
        field: Field,
        element: Element,
        count: usize,
        size: usize,
    ) -> Read<Value> {
        Ok(match (element, element.scalar()) {
            (Element::Enum | Element::BitMask, _) => self.choices(open, field, element, count)?,
            (Element::Image | Element::Image3, _) => {
                let (header, values) = (element.arity(), self.image(element.arity())?);
                if let Some(fault) = unusable_image(&values[..header]).filter(|_| values.len() > header) {
                    open.note(Note::warning(0..0, fault));
                }
                Value::Ints(values.into())
            }
            (_, Scalar::Int) => Value::Ints(numbers(self.input.take(count * size)?, i32::from_be_bytes)),
            (_, Scalar::Float) => {
                let bytes = self.input.take(count * size)?;
                let values = match is_double(element) {
                    true => numbers(bytes, |bytes| f64::from_be_bytes(bytes) as f32),
                    false => numbers(bytes, f32::from_be_bytes),
                };
                if !values.iter().fold(true, |finite, value| finite & value.is_finite()) {
                    open.note(Note::warning(0..0, "a number is not finite"));
                }
                Value::Floats(values)
            }
            (_, Scalar::Text) => {
                self.room.take_words(count)?;
                let strings = (0..count).map(|_| Ok(decode(self.input.string()?.to_vec()).into()));
                Value::Texts(strings.collect::<Read<_>>()?)
            }
            (_, Scalar::Node | Scalar::Nothing) => Value::None,
        })
    }

    /// Enums are stored by name, and a bit mask as names that end with an empty one.
    fn choices(&mut self, open: &mut Open, field: Field, element: Element, count: usize) -> Read<Value> {
        self.room.take_words(count)?;
        let mut items: Vec<Vec<&str>> = Vec::new();
        for _ in 0..count {
            let mut words = Vec::new();
            while (words.is_empty() || element == Element::BitMask) && !self.input.eat("") {
                words.push(self.input.name()?);
            }
            items.push(words);
        }
        let choices = open.node.kind.field(field).map_or(&[][..], |spec| spec.choices);
        let number = |words: &Vec<&str>| {
            words.iter().try_fold(0, |mask, word| Some(mask | crate::syntax::old::choice(choices, word)?))
        };
        if !choices.is_empty() {
            match items.iter().map(number).collect::<Option<Vec<i32>>>() {
                Some(numbers) => return Ok(Value::Ints(numbers.into())),
                None => open.note(Note::error(0..0, "a word is not a value of its field")),
            }
        }
        Ok(Value::Texts(items.iter().map(|words| words.join(" | ").into()).collect()))
    }

    /// The sides and the number of components, then one number for each pixel.
    fn image(&mut self, header: usize) -> Read<Vec<i32>> {
        let start = self.input.pos;
        let mut values = numbers(self.input.take(4 * header)?, i32::from_be_bytes).to_vec();
        let pixels =
            values[..header - 1].iter().fold(1usize, |all, &side| all.saturating_mul(side as u32 as usize));
        let size = if self.version == Version::V21 { values[header - 1] as usize } else { 4 };
        if pixels == 0 {
            return Ok(values);
        }
        if !(1..=4).contains(&size) || pixels.saturating_mul(size) > self.input.left() {
            return fault(
                start,
                format!("an image does not fit the {} bytes that are left", self.input.left()),
            );
        }
        self.room.take_pixels(pixels)?;
        let bytes = self.input.take(pixels * size)?;
        let pixel = |bytes: &[u8]| bytes.iter().fold(0, |pixel, &byte| pixel << 8 | i32::from(byte));
        values.extend(bytes.chunks_exact(size).map(pixel));
        self.odd_image |= bytes.len() % 4 != 0;
        if self.padded {
            self.input.pad(bytes.len());
        }
        Ok(values)
    }
}

#[inline]
fn numbers<T: Copy + Default, const N: usize>(bytes: &[u8], number: impl Fn([u8; N]) -> T) -> Numbers<T> {
    match bytes.as_chunks::<N>().0 {
        short @ ([] | [_] | [_, _] | [_, _, _] | [_, _, _, _]) => {
            let values = std::array::from_fn(|i| short.get(i).map_or(T::default(), |&bytes| number(bytes)));
            Numbers::Inline(short.len() as u8, values)
        }
        long => long.iter().map(|&bytes| number(bytes)).collect::<Vec<T>>().into(),
    }
}
