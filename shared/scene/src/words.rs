//! The few words that widgets write themselves, in the locale's language. The translations are model-written.

use crate::Locale;

/// The languages of the table, in its order. Any other gets the first.
pub const LANGUAGES: [&str; 8] = ["en", "de", "fr", "es", "it", "nl", "pt", "ja"];

macro_rules! words {
    ($($word:ident $forms:tt)*) => {
        /// Something that a widget says.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs, reason = "the table has each in English")]
        pub enum Word { $($word),* }

        impl Word {
            /// Every word.
            pub const ALL: &[Self] = &[$(Self::$word),*];

            fn forms(self) -> [&'static str; LANGUAGES.len()] {
                match self { $(Self::$word => $forms),* }
            }
        }
    };
}

// `{}` stands for a value, and `|` parts a singular from its plural.
words! {
    Today ["Today", "Heute", "Aujourd’hui", "Hoy", "Oggi", "Vandaag", "Hoje", "今日"]
    Tomorrow ["Tomorrow", "Morgen", "Demain", "Mañana", "Domani", "Morgen", "Amanhã", "明日"]
    AllDay ["All day", "Ganztägig", "Journée", "Todo el día", "Tutto il giorno", "Hele dag", "Dia inteiro", "終日"]
    Now ["Now", "Jetzt", "En cours", "Ahora", "Ora", "Nu", "Agora", "現在"]
    Next ["Next", "Als Nächstes", "À suivre", "A continuación", "A seguire", "Hierna", "A seguir", "次の予定"]
    Free ["Free", "Frei", "Libre", "Libre", "Libera", "Vrij", "Livre", "空室"]
    Busy ["Busy", "Belegt", "Occupée", "Ocupada", "Occupata", "Bezet", "Ocupada", "使用中"]
    Reserved ["Reserved", "Reserviert", "Réservée", "Reservada", "Prenotata", "Gereserveerd", "Reservada", "予約あり"]
    UntilTime ["until {}", "bis {}", "jusqu’à {}", "hasta {}", "fino alle {}", "tot {}", "até {}", "{}まで"]
    UntilDay ["until {}", "bis {}", "jusqu’au {}", "hasta el {}", "fino a {}", "tot {}", "até {}", "{}まで"]
    RestOfDay ["for the rest of the day", "für den Rest des Tages", "pour le reste de la journée", "el resto del día",
        "per il resto della giornata", "de rest van de dag", "pelo resto do dia", "本日の終わりまで"]
    AndMore ["and {} more", "und {} mehr", "et {} de plus", "y {} más", "e {} in più", "en nog {}", "e mais {}", "ほか{}件"]
    NoEvents ["No events", "Keine Termine", "Aucun événement", "No hay eventos", "Nessun evento", "Geen afspraken",
        "Sem eventos", "予定はありません"]
    Days ["day|days", "Tag|Tage", "jour|jours", "día|días", "giorno|giorni", "dag|dagen", "dia|dias", "日"]
    Hours ["hour|hours", "Stunde|Stunden", "heure|heures", "hora|horas", "ora|ore", "uur", "hora|horas", "時間"]
    Minutes ["minute|minutes", "Minute|Minuten", "minute|minutes", "minuto|minutos", "minuto|minuti",
        "minuut|minuten", "minuto|minutos", "分"]
    Seconds ["second|seconds", "Sekunde|Sekunden", "seconde|secondes", "segundo|segundos", "secondo|secondi",
        "seconde|seconden", "segundo|segundos", "秒"]
    Years ["{} year|{} years", "{} Jahr|{} Jahre", "{} an|{} ans", "{} año|{} años", "{} anno|{} anni", "{} jaar",
        "{} ano|{} anos", "{}周年"]
    Birthday ["Birthday", "Geburtstag", "Anniversaire", "Cumpleaños", "Compleanno", "Verjaardag", "Aniversário", "誕生日"]
    Anniversary ["Anniversary", "Jubiläum", "Date anniversaire", "Aniversario", "Anniversario", "Jubileum",
        "Data comemorativa", "記念日"]
    NoCelebrations ["No celebrations coming up", "Demnächst keine Feiern", "Rien à fêter prochainement",
        "No hay celebraciones próximas", "Nessuna ricorrenza in arrivo", "Binnenkort niets te vieren",
        "Sem comemorações em breve", "近日のお祝いはありません"]
    Clear ["Clear", "Klar", "Ciel dégagé", "Despejado", "Sereno", "Helder", "Céu limpo", "快晴"]
    MostlyClear ["Mostly clear", "Heiter", "Peu nuageux", "Poco nuboso", "Poco nuvoloso", "Licht bewolkt",
        "Pouco nublado", "晴れ"]
    PartlyCloudy ["Partly cloudy", "Teils bewölkt", "Éclaircies", "Nubes y claros", "Parzialmente nuvoloso",
        "Half bewolkt", "Parcialmente nublado", "晴れ時々曇り"]
    Overcast ["Overcast", "Bedeckt", "Couvert", "Cubierto", "Coperto", "Bewolkt", "Encoberto", "曇り"]
    Fog ["Fog", "Nebel", "Brouillard", "Niebla", "Nebbia", "Mist", "Nevoeiro", "霧"]
    Drizzle ["Drizzle", "Nieselregen", "Bruine", "Llovizna", "Pioviggine", "Motregen", "Chuvisco", "霧雨"]
    Rain ["Rain", "Regen", "Pluie", "Lluvia", "Pioggia", "Regen", "Chuva", "雨"]
    HeavyRain ["Heavy rain", "Starker Regen", "Forte pluie", "Lluvia intensa", "Pioggia forte", "Zware regen",
        "Chuva forte", "大雨"]
    FreezingRain ["Freezing rain", "Eisregen", "Pluie verglaçante", "Lluvia helada", "Pioggia gelata", "IJzel",
        "Chuva congelante", "着氷性の雨"]
    Showers ["Showers", "Schauer", "Averses", "Chubascos", "Rovesci", "Buien", "Aguaceiros", "にわか雨"]
    Snow ["Snow", "Schnee", "Neige", "Nieve", "Neve", "Sneeuw", "Neve", "雪"]
    Thunderstorm ["Thunderstorm", "Gewitter", "Orage", "Tormenta", "Temporale", "Onweer", "Trovoada", "雷雨"]
}

impl Word {
    /// The word, in its plural if it has one.
    pub fn text(self, locale: &Locale) -> &'static str {
        self.form(locale, 2)
    }

    /// The singular or the plural, whichever goes with this number: "day" for 1.
    pub fn form(self, locale: &Locale, count: i64) -> &'static str {
        let forms = self.forms()[LANGUAGES.iter().position(|it| *it == locale.language()).unwrap_or(0)];
        let (one, many) = forms.split_once('|').unwrap_or((forms, forms));
        if count == 1 || (count == 0 && locale.language() == "fr") { one } else { many }
    }

    /// A phrase with its value in place: "until 10:30".
    pub fn with(self, locale: &Locale, value: &str) -> String {
        self.text(locale).replace("{}", value)
    }

    /// A phrase with its number in place: "and 3 more", "1 year".
    pub fn counting(self, locale: &Locale, count: i64) -> String {
        self.form(locale, count).replace("{}", &locale.number(count as f64, None))
    }
}

/// Every form of every word in a locale's language, which tells the fonts that they need.
pub fn all(locale: &Locale) -> impl Iterator<Item = &'static str> {
    Word::ALL.iter().flat_map(|word| [word.form(locale, 1), word.text(locale)])
}
