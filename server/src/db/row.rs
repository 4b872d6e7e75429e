//! Reads rows into any type that serde can make. Lists and objects within a row are JSON text.

use rusqlite::types::ValueRef;
use serde::{
    Deserializer,
    de::{
        Error as _, IntoDeserializer, Visitor,
        value::{MapDeserializer, SeqDeserializer},
    },
    forward_to_deserialize_any,
};
use serde_json::Error;

pub struct Row<'a>(pub &'a rusqlite::Row<'a>);

struct Column<'a>(ValueRef<'a>);

impl<'a> Row<'a> {
    fn column(&self, index: usize) -> Column<'a> {
        Column(self.0.get_ref_unwrap(index))
    }
}

/// Whether `created_at` is the column for `createdAt`.
fn is_named(column: &str, field: &str) -> bool {
    let letters = |name| str::bytes(name).filter(|byte| *byte != b'_').map(|byte| byte.to_ascii_lowercase());
    letters(column).eq(letters(field))
}

macro_rules! forward {
    ($self:ident => $target:expr; $($method:ident($($name:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>($self, $($name: $type,)* visitor: V) -> Result<V::Value, Error> {
            $target.$method($($name,)* visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Row<'de> {
    type Error = Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let statement = self.0.as_ref();
        let pairs = (0..statement.column_count()).filter_map(|index| {
            let column = statement.column_name(index).ok()?;
            Some((*fields.iter().find(|field| is_named(column, field))?, self.column(index)))
        });
        visitor.visit_map(MapDeserializer::new(pairs))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new((0..length).map(|index| self.column(index))))
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    forward! { self => self.column(0);
        deserialize_any() deserialize_bool() deserialize_option() deserialize_seq() deserialize_map()
        deserialize_newtype_struct(name: &'static str)
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct tuple_struct identifier
        ignored_any
    }
}

impl<'a> Column<'a> {
    fn text(&self) -> Result<&'a str, Error> {
        self.0.as_str().map_err(Error::custom)
    }
}

impl<'de> Deserializer<'de> for Column<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            ValueRef::Null => visitor.visit_unit(),
            ValueRef::Integer(number) => visitor.visit_i64(number),
            ValueRef::Real(number) => visitor.visit_f64(number),
            ValueRef::Text(_) | ValueRef::Blob(_) => visitor.visit_borrowed_str(self.text()?),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.0.as_i64().map_err(Error::custom)? != 0)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0 == ValueRef::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.text()? {
            object if object.starts_with('{') => {
                serde_json::Deserializer::from_str(object).deserialize_enum(name, variants, visitor)
            }
            word => visitor.visit_enum(word.into_deserializer()),
        }
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    forward! { self => serde_json::Deserializer::from_str(self.text()?);
        deserialize_seq() deserialize_map()
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct tuple tuple_struct
        identifier ignored_any
    }
}

impl<'de> IntoDeserializer<'de, Error> for Column<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
