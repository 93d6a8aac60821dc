//! Spanish. Accents may be left out.

use super::sense::Sense::*;
use super::sense::{Language, Topic};

#[rustfmt::skip]
pub(super) const PHRASES: Language = &[
    (Names(Topic::Goal),
        "objetivo, objetivos, objetivo del proyecto, meta, tarea, propósito, qué es, qué es esto, de qué se trata, \
         en qué consiste"),
    (Names(Topic::Overview), "resumen del proyecto, descripción, descripción del proyecto, visión general, proyecto"),
    (Names(Topic::Success), "criterios de éxito, criterios de aceptación"),
    (Names(Topic::Done),
        "hecho, completado, completadas, completados, terminado, realizado, realizadas, cambios realizados, se hizo, \
         hicimos, logros"),
    (Names(Topic::State),
        "estado, estado del proyecto, progreso, avance, en curso, en progreso, situación, dónde estamos, \
         dónde quedamos"),
    (Names(Topic::Next),
        "siguiente, próximo, sigue, a continuación, cómo seguir, por dónde seguir, pasos a seguir, prioridades, \
         próxima sesión, siguiente sesión, hacer ahora, pasos siguientes, cómo continuar, por dónde continuar, \
         acciones recomendadas, hay que hacer, tareas prioritarias"),
    (Names(Topic::Later),
        "pendiente, pendientes, por hacer, falta, queda, restante, restantes, sin hacer, sin terminar, \
         por implementar"),
    (Names(Topic::Decisions),
        "decisión, decisiones, decisiones tomadas, decisiones ya tomadas, decisiones de diseño, decisiones técnicas"),
    (Names(Topic::Files), "archivos, ficheros, archivos modificados, referencias"),
    (Names(Topic::Risks), "riesgos, problemas conocidos, advertencias"),
    (Names(Topic::Questions), "preguntas, preguntas abiertas, dudas, bloqueos"),
    (Names(Topic::Verify), "verificación, cómo verificar, cómo probar, cómo ejecutar"),
    (Names(Topic::Barred),
        "no hacer, no tocar, fuera de alcance, fuera del alcance, prohibido, descartado, cancelado, evitar, \
         pospuesto, a propósito"),
    (Names(Topic::Notes),
        "nota, notas, restricciones, limitaciones, reglas, contexto, antecedentes, observaciones, tiempo necesario, \
         requisitos previos, duración, responsable, dependencias"),
    (Padding,
        "el, la, lo, los, las, qué, que, ya, está, se ha, actual, actuales, clave, principal, principales, \
         importante, importantes, inmediato, inmediatos, recomendado, recomendados, sugerido, sugeridos, concretos, \
         exacto, trabajo, tareas, cosas, lista de, por hacer, en esta sesión, hasta ahora, para, es, hacer, mañana, \
         inmediata, inmediatas, recomendadas, sugeridas"),
    (Link, "para, tras, después, antes, según, de, hasta"),
    (Ahead, "próximo, próximos, próxima, próximas, siguiente, siguientes"),
    (Work, "paso, pasos, tarea, tareas, acción, acciones, prioridades, puntos, temas"),
    (Rank,
        "prioridad, alta, media, baja, urgente, inmediato, ahora, primero, luego, después, más adelante, corto plazo, \
         mediano plazo, medio plazo, largo plazo, opcional, opcionales"),
    (Counter, "prioridad, fase, paso, tarea, etapa"),
    (Explains, "esperado, resultado esperado, tiempo estimado, por qué, ejemplo"),
    (Finished,
        "hecho, hecha, hechos, hechas, completado, completada, completados, completadas, terminado, terminada, \
         resuelto, resuelta, implementado, implementada, cerrado, cerrada, realizado"),
    (FinishedAlone, "listo, completo"),
    (BeforeFinished, "ya, todo, estado, ya está"),
    (AfterFinished, "el, en, hoy, ayer, y"),
    (Unfinished, "pero, falta, faltan, queda, pendiente, salvo, excepto, todavía, aún, parcial"),
    (BanOpening,
        "no hacer, no hagas, no tocar, no toques, no cambiar, no cambies, no usar, no uses, no modificar, no borrar, \
         no subir, no ejecutar, no hay que, nunca"),
    (BanEnding, "no hacer, no hay que hacer, no se debe hacer, no debes hacer, no tocar, a evitar"),
    (Nothing, "ninguno, ninguna, nada, nada pendiente, sin pendientes, no hay pendientes, todo hecho"),
    (Waiting, "a la espera, preguntas, por confirmar"),
    (Past, "historial, histórico, anterior, anteriores, antiguo, antiguos, obsoleto, archivado, bitácora"),
    (Update, "actualización"),
    (Sitting, "sesión, ronda, día"),
    (Generic,
        "entrega, transferencia, documento, nota, notas, sesión, conversación, contexto, estado, proyecto, resumen, \
         de, del, fecha, última, actualización, inicio rápido, guía, próxima"),
    (Background, "resumen, resumen ejecutivo, en una frase, contexto"),
    (Delivered, "implementado, implementada"),
    (Reported, "está hecho, está hecha, está terminado, está listo"),
    (Handoff, "traspaso, relevo"),
    (Condition, "si, cuando, una vez, en caso"),
    (Request, "verificar, comprobar, confirmar"),
    (Governs, "un, el, como"),
    (StillOpen, "pendiente, pendientes"),
    (Denial, "no, sin"),
    (AboutTheNote, "este documento, este archivo, lee esto, documento para, nueva conversación, conversación nueva"),
    (Branch, "rama, rama actual"),
];
