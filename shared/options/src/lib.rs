//! Makes every long option also a `PLACARD_*` variable and a key in a TOML file, in that order of precedence.

use std::{ffi::OsString, path::PathBuf};

use clap::{Arg, Command, Parser, error::ErrorKind, value_parser};
use toml::{Table, Value};

/// Parses the program's options, or prints what is wrong with them and exits.
pub fn parse<T: Parser>() -> T {
    parse_from(&std::env::args_os().collect::<Vec<_>>()).unwrap_or_else(|error| error.exit())
}

/// Parses `arguments`, whose first is the program's name. `--config FILE` is added to the options of `T`.
pub fn parse_from<T: Parser>(arguments: &[OsString]) -> Result<T, clap::Error> {
    let config = Arg::new("config")
        .long("config")
        .value_name("FILE")
        .value_parser(value_parser!(PathBuf))
        .global(true)
        .help("A TOML file whose keys are these options, such as `renderer = \"cpu\"`");
    let mut command = each_option(T::command().arg(config), &mut |option, name| {
        option.env(format!("PLACARD_{}", name.to_uppercase().replace('-', "_")))
    });
    let first_pass = command.clone().ignore_errors(true).try_get_matches_from(arguments)?;
    if let Some(path) = first_pass.get_one::<PathBuf>("config") {
        let refuse =
            |cause: String| clap::Error::raw(ErrorKind::InvalidValue, format!("{}: {cause}\n", path.display()));
        let text = std::fs::read_to_string(path).map_err(|error| refuse(error.to_string()))?;
        command = with_defaults(command, &text.parse().map_err(|error| refuse(format!("{error}")))?).map_err(refuse)?;
    }
    T::from_arg_matches(&command.try_get_matches_from(arguments)?)
}

/// Makes the file's values the options' defaults. A key may be spelt `public-url` or `public_url`.
fn with_defaults(mut command: Command, file: &Table) -> Result<Command, String> {
    for (key, value) in file {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let values: Vec<_> = value.as_array().map_or_else(|| vec![text(value)], |list| list.iter().map(text).collect());
        let mut is_known = false;
        command = each_option(command, &mut |option, name| {
            let is_meant = name == key.replace('_', "-");
            is_known |= is_meant;
            if is_meant { option.default_values(values.clone()).required(false) } else { option }
        });
        if !is_known {
            return Err(format!("there is no option `{key}`; --help lists them"));
        }
    }
    Ok(command)
}

fn each_option(command: Command, change: &mut dyn FnMut(Arg, &str) -> Arg) -> Command {
    command
        .mut_args(|option| match option.get_long().map(str::to_owned) {
            Some(name) => change(option, &name),
            None => option,
        })
        .mut_subcommands(|subcommand| each_option(subcommand, change))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Parser, PartialEq)]
    enum Example {
        Serve {
            #[arg(long)]
            public_url: String,
            #[arg(long, default_value_t = 1)]
            seats: u32,
            #[arg(long)]
            demo: bool,
            #[arg(long)]
            allow: Vec<String>,
        },
    }

    fn parse_with(file: &str, more: &[&str]) -> Result<Example, clap::Error> {
        let config = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&config, file).unwrap();
        let arguments = [&["example", "serve", "--config", config.path().to_str().unwrap()], more].concat();
        parse_from(&arguments.iter().map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn the_file_gives_defaults_and_the_command_line_wins() {
        let file = "public_url = 'http://a'\nseats = 5\ndemo = true\nallow = ['x', 'y']";
        assert_eq!(
            parse_with(file, &["--seats", "7"]).unwrap(),
            Example::Serve { public_url: "http://a".into(), seats: 7, demo: true, allow: vec!["x".into(), "y".into()] }
        );
    }

    #[test]
    fn a_misspelt_key_or_a_wrong_value_is_named() {
        assert!(parse_with("seets = 5", &[]).unwrap_err().to_string().contains("no option `seets`"));
        assert!(parse_with("public-url = 'a'\nseats = 'many'", &[]).unwrap_err().to_string().contains("many"));
    }
}
