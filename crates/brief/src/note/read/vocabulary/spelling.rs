//! One spelling for what people type in several ways.

/// Pairs of a Traditional character and its Simplified form, as far as the vocabulary uses them.
const TRADITIONAL: &str = "標标務务這这麼么覽览況况簡简執执話话驗验準准實实現现經经狀状態态進进來来該该繼继續续階阶後后\
    優优項项辦办處处沒没餘余遺遗決决記记錄录設设計计術术戶户檔档參参資资風风險险問问題题開开確确認认證证別别範范圍围內内\
    棄弃暫暂紅红線线備备註注約约規规則则說说棧栈時时間间條条當当關关鍵键專专輪轮會会馬马還还議议薦荐體体單单劃划畫划順顺\
    驟骤動动級级緊紧長长選选須须預预為为復复併并畢毕於于見见嚴严請请萬万無无歷历歸归舊旧過过廢废誌志補补筆笔冊册報报總总\
    結结發发團团隊队書书著着負负責责賴赖";

/// Whether `letter` is a word of its own, as in scripts that need no spaces.
pub(super) fn stands_alone(letter: char) -> bool {
    letter >= '\u{2e80}'
}

/// Appends `letter` in lower case, without its accent, and simplified.
pub(super) fn push_folded(text: &mut String, letter: char) {
    if stands_alone(letter) {
        let simplified = TRADITIONAL.split_once(letter).filter(|(before, _)| before.chars().count() % 2 == 0);
        return text.push(simplified.and_then(|(_, after)| after.chars().next()).unwrap_or(letter));
    }
    for lower in letter.to_lowercase() {
        match lower {
            'á' => text.push('a'),
            'é' => text.push('e'),
            'í' => text.push('i'),
            'ó' => text.push('o'),
            'ú' => text.push('u'),
            'ñ' => text.push('n'),
            'ä' => text.push_str("ae"),
            'ö' => text.push_str("oe"),
            'ü' => text.push_str("ue"),
            'ß' => text.push_str("ss"),
            other => text.push(other),
        }
    }
}
