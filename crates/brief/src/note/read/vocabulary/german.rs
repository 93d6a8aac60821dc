//! German. Umlauts may also be typed as `ae`, `oe` and `ue`.

use super::sense::Sense::*;
use super::sense::{Language, Topic};

#[rustfmt::skip]
pub(super) const PHRASES: Language = &[
    (Names(Topic::Goal),
        "ziel, ziele, zielsetzung, projektziel, aufgabe, auftrag, zweck, worum es geht, worum geht es, \
         worum es hier geht"),
    (Names(Topic::Overview), "überblick, übersicht, projektüberblick, projektübersicht, projekt"),
    (Names(Topic::Success), "erfolgskriterien, abnahmekriterien, akzeptanzkriterien"),
    (Names(Topic::Done),
        "erledigt, erledigte, erledigtes, fertig, abgeschlossen, abgeschlossene, umgesetzt, gemacht, erreicht"),
    (Names(Topic::State), "stand, zustand, projektstand, projektstatus, fortschritt, in arbeit, wo wir stehen"),
    (Names(Topic::Next),
        "als nächstes, als erstes, wie es weitergeht, wie geht es weiter, so geht es weiter, weiteres vorgehen, \
         prioritäten, nächste session, nächste sitzung, weiter gehts, weiter gehts mit, hier weitermachen"),
    (Names(Topic::Later),
        "offen, offene punkte, offene aufgaben, offene arbeiten, offene todos, ausstehend, zu tun, zu erledigen, \
         restarbeiten, fehlt, danach, nicht erledigt, offene themen, offene to dos, nicht umgesetzt, unerledigt, \
         offene baustellen, muss noch gemacht werden"),
    (Names(Topic::Decisions),
        "entscheidung, entscheidungen, getroffene entscheidungen, designentscheidungen, beschlüsse"),
    (Names(Topic::Files), "dateien, geänderte dateien, referenzen"),
    (Names(Topic::Risks), "risiken, bekannte probleme, bekannte fehler, achtung"),
    (Names(Topic::Questions), "fragen, offene fragen, blocker, stolperfallen, fallstricke"),
    (Names(Topic::Verify), "prüfung, verifikation, verifizierung"),
    (Names(Topic::Barred),
        "nicht tun, nicht machen, nicht anfassen, nicht ziele, nicht im umfang, verboten, verworfen, gestrichen, \
         entfällt, tabu, zurückgestellt, bewusst, absichtlich"),
    (Names(Topic::Notes),
        "hinweis, hinweise, notizen, anmerkungen, einschränkungen, randbedingungen, rahmenbedingungen, vorgaben, \
         regeln, kontext, hintergrund, aufwand, zeitaufwand, voraussetzungen, dauer, zuständig, abhängigkeiten"),
    (Padding,
        "der, die, das, was, ist, wurde, wir, noch, schon, bereits, bisher, aktuell, aktuelle, aktueller, aktuelles, \
         wichtig, wichtige, wichtigste, empfohlene, mögliche, konkrete, sinnvolle, zu tun, ansteht, kommt, arbeiten, \
         aufgaben, punkte, in dieser session, in dieser sitzung, in dieser runde, jetzt, morgen, für, sofort"),
    (Link, "für, nach, vor, zum, zur, bis"),
    (Ahead, "nächste, nächster, nächsten, weitere"),
    (Left, "verbleibende, ausstehende, restliche, unerledigte, anstehende"),
    (Work,
        "schritt, schritte, aufgabe, aufgaben, arbeiten, punkte, ziele, prioritäten, themen, arbeitsschritte, \
         ausbauschritte, entwicklungsschritte, umsetzungsschritte, arbeitspakete, maßnahmen"),
    (Rank,
        "priorität, prio, hoch, hohe, mittel, mittlere, niedrig, niedrige, dringend, sofort, zuerst, danach, dann, \
         später, kurzfristig, mittelfristig, langfristig"),
    (Counter, "priorität, prio, schritt, aufgabe, stufe, paket"),
    (Explains, "erwartet, erwartetes, geschätzt, geschätzter, warum, beispiel"),
    (Finished, "erledigt, abgeschlossen, umgesetzt, behoben, gelöst"),
    (FinishedAlone, "fertig"),
    (BeforeFinished, "bereits, schon, alles, alle"),
    (AfterFinished, "am, mit, seit, heute, gestern"),
    (Unfinished, "aber, noch, offen, außer, stattdessen, teilweise, fehlt"),
    (BanOpening, "nicht, niemals, nie, auf keinen fall, bitte nicht, finger weg"),
    (BanEnding, "nicht tun, nicht zu tun, nicht zu tun ist, nicht machen, nicht anfassen, nicht ändern"),
    (Reminder, "nicht vergessen, nicht genutzte, nicht verwendete, nicht benötigte, nicht mehr benötigte"),
    (Nothing, "keine, nichts, nichts offen, nichts zu tun, alles erledigt, keine offenen punkte"),
    (Waiting, "brauchen input, braucht input, wartet auf, fragen, zu klären"),
    (Past, "historie, verlauf, archiv, früher, frühere, vorherige, alt, alte, veraltet, überholt"),
    (Update, "nachtrag, aktualisierung"),
    (Sitting, "sitzung, runde, tag"),
    (Generic,
        "protokoll, dokument, notiz, notizen, sitzung, projekt, stand, datum, vom, den, an, nächste, neuen, chat, \
         letzte, aktualisierung, uhr, abend, abends, schnellstart, und, umsetzungsstand, morgens"),
    (Background, "zusammenfassung, kurzfassung, kontext, hintergrund"),
    (Delivered, "umgesetzt"),
    (Reported, "ist erledigt, sind erledigt, ist fertig, ist abgeschlossen"),
    (Handoff,
        "übergabe, übergabeprotokoll, übergabedokument, übergabenotiz, übergabenotizen, projektübergabe, \
         sitzungsübergabe"),
    (Condition, "wenn, falls, sobald"),
    (Request, "prüfen, sicherstellen"),
    (Governs, "nicht, auf, ein, einen"),
    (StillOpen, "noch offen, fehlt noch, steht noch aus"),
    (Denial, "war, nicht"),
    (AboutTheNote, "diese datei, dieses dokument, diese übergabe"),
    (Branch, "zweig, aktueller branch"),
];
