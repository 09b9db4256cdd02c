//! Walks a reply against its layout before it is decoded.
//!
//! The decoder allocates whatever length an array claims, so eight bytes could abort the process.
//! After a walk, every length in the reply is known to be backed by bytes that are there.

#[derive(Clone, Copy)]
pub enum Field {
    /// A number, a flag or an id of this many bytes.
    Fixed(usize),
    Text,
    Blob,
    /// Text that the walk hands to its caller.
    Name,
    /// An array of plain values.
    List(&'static Field),
    /// An array of structures.
    Rows(&'static [Field]),
    Since(i16, &'static Field),
    Until(i16, &'static Field),
    /// A tagged field that the decoder knows, and so reads without regard to its stated size.
    Tag(usize, &'static Field),
}

pub struct Walk<'a> {
    rest: &'a [u8],
    version: i16,
    is_flexible: bool,
    names: Vec<&'a [u8]>,
}

type Step<T = ()> = Result<T, &'static str>;

impl<'a> Walk<'a> {
    pub fn new(bytes: &'a [u8], version: i16, is_flexible: bool) -> Self {
        Self { rest: bytes, version, is_flexible, names: Vec::new() }
    }

    pub fn remaining(&self) -> usize {
        self.rest.len()
    }

    pub fn into_names(self) -> Vec<&'a [u8]> {
        self.names
    }

    pub fn structure(&mut self, fields: &[Field]) -> Step {
        fields.iter().try_for_each(|field| self.field(field))?;
        if !self.is_flexible {
            return Ok(());
        }
        for _ in 0..self.varint()? {
            let (tag, size) = (self.varint()?, self.varint()?);
            let mut inside = Self::new(self.take(size)?, self.version, true);
            for field in fields {
                if let Field::Tag(known, content) = field
                    && *known == tag
                {
                    inside.field(content)?;
                    if inside.remaining() != 0 {
                        return Err("a tagged field is not of the size that it states");
                    }
                }
            }
        }
        Ok(())
    }

    fn field(&mut self, field: &Field) -> Step {
        match *field {
            Field::Fixed(size) => self.take(size).map(drop),
            Field::Text => self.sized(2).map(drop),
            Field::Blob => self.sized(4).map(drop),
            Field::Name => self.sized(2).map(|name| self.names.push(name)),
            Field::List(item) => (0..self.length(4)?).try_for_each(|_| self.field(item)),
            Field::Rows(fields) => (0..self.length(4)?).try_for_each(|_| self.structure(fields)),
            Field::Since(first, field) if self.version >= first => self.field(field),
            Field::Until(last, field) if self.version <= last => self.field(field),
            Field::Since(..) | Field::Until(..) | Field::Tag(..) => Ok(()),
        }
    }

    fn take(&mut self, size: usize) -> Step<&'a [u8]> {
        self.rest.split_off(..size).ok_or("it ends early")
    }

    fn sized(&mut self, width: usize) -> Step<&'a [u8]> {
        let length = self.length(width)?;
        self.take(length)
    }

    /// The length of a text or an array, with null as zero. `width` is its size in the older encoding.
    fn length(&mut self, width: usize) -> Step<usize> {
        let length = if self.is_flexible {
            self.varint()?.saturating_sub(1)
        } else {
            match self.take(width)? {
                null if null.iter().all(|byte| *byte == 0xff) => 0,
                [0x80..=0xff, ..] => return Err("it states a negative length"),
                bytes => bytes.iter().fold(0, |length, byte| length << 8 | usize::from(*byte)),
            }
        };
        if length > self.remaining() {
            return Err("it states a length that runs past its end");
        }
        Ok(length)
    }

    fn varint(&mut self) -> Step<usize> {
        let mut value = 0_u64;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.take(1)?[0];
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return u32::try_from(value).map(|value| value as usize).or(Err("it holds a number past 32 bits"));
            }
        }
        Err("it holds a number past 32 bits")
    }
}

#[cfg(test)]
mod tests {
    use super::Field::{Fixed, List, Rows, Tag, Text};
    use super::*;

    #[test]
    fn lengths_must_be_backed_by_bytes() {
        const LAYOUT: &[Field] = &[Rows(&[Text])];
        let walk = |bytes: &[u8]| Walk::new(bytes, 0, false).structure(LAYOUT);
        assert_eq!(walk(b"\0\0\0\x01\0\x02ab"), Ok(()));
        assert_eq!(walk(b"\xff\xff\xff\xff"), Ok(()));
        assert_eq!(walk(b"\x7f\xff\xff\xff\0\0\0\0"), Err("it states a length that runs past its end"));
        assert_eq!(walk(b"\xff\xff\xff\xfe"), Err("it states a negative length"));
        assert_eq!(walk(b"\0\0\0\x02\0\0\0"), Err("it ends early"));
    }

    #[test]
    fn an_array_cannot_hide_in_a_known_tag() {
        const LAYOUT: &[Field] = &[Tag(0, &List(&Fixed(4)))];
        let walk = |bytes: &[u8]| Walk::new(bytes, 0, true).structure(LAYOUT);
        assert_eq!(walk(b"\x01\x07\x05\xff\xff\xff\xff\x07"), Ok(()));
        assert_eq!(walk(b"\x01\x00\x05\xff\xff\xff\xff\x07"), Err("it states a length that runs past its end"));
        assert_eq!(walk(b"\x01\x00\x02\x01\x00"), Err("a tagged field is not of the size that it states"));
    }
}
