//! What a release stored still opens whole. The samples in `fixtures/released` are never rewritten.

mod first;
mod handles;
mod holder;
mod hooks;
mod live;
mod roster;
mod runs;
mod samples;
mod tabs;

/// Makes a test of each function, which fails unless it reads every file of the samples after its name.
macro_rules! openers {
    ($($module:ident::$test:ident: $($sample:literal)+,)+) => {
        $(
            #[test]
            fn $test() {
                if $module::$test().is_some() {
                    assert_eq!(samples::unread(&[$($sample),+]), [""; 0], "this test is to open these too");
                }
            }
        )+

        #[test]
        fn every_sample_is_opened_by_a_test() {
            assert_eq!(samples::other_than(&["README.md", $($($sample),+),+]), [""; 0], "no test opens these");
        }
    };
}

// A function that gives `None` was skipped.
openers! {
    first::a_run_and_its_record_open: "run" "record" "aborted.json",
    first::a_tmux_handle_and_a_tabs_record_open: "tab",
    first::notes_briefs_and_checkpoints_open: "HANDOFF.md" "handoff-session.md" "checkpoint.md",
    first::a_checkpoint_is_known_to_be_unedited: "checkpoints",
    first::a_ledger_opens: "ledger",
    first::a_config_opens: "config.toml",
    first::an_installation_can_be_undone: "claude",
    live::a_live_receiver_is_adopted_and_its_source_closes_only_while_it_runs: "live",
    live::a_live_receiver_is_found_after_a_rename_and_not_from_a_copy: "live",
    live::the_same_start_goes_on_with_a_live_receiver: "live",
    runs::finished_rounds_keep_their_verdicts_and_answers: "0.2.0/rounds",
    runs::a_reviews_verdict_stands_and_its_tree_is_remembered: "0.2.0/review",
    runs::a_chain_goes_on: "0.2.0/chain",
    runs::a_run_keeps_its_model_and_holds_its_limited_source:
        "0.2.0/limits/run" "0.2.0/limits/record" "0.2.0/limits/hold.json" "0.2.0/limits/moved.json" "0.2.0/config.toml",
    roster::a_receiver_keeps_its_name_and_each_message_its_fate: "0.2.0/messages",
    roster::an_agents_tab_is_remembered: "0.2.0/found-tab.json",
    roster::a_watcher_goes_on_with_a_handover_at_a_limit: "0.2.0/limits/case.json",
    tabs::a_tab_keeps_its_command_its_place_and_its_log: "0.2.0/tab",
    tabs::a_closed_tab_keeps_its_status: "0.2.0/ended.json",
    handles::an_artifacts_handle_leads_to_its_record: "0.2.0/handles/artifact" "0.2.0/surfaces",
    handles::a_zellij_handle_opens: "0.2.0/handles/zellij",
    handles::a_cmux_tui_handle_opens: "0.2.0/handles/cmux-tui",
    handles::a_cmux_handle_opens: "0.2.0/handles/cmux",
    handles::a_purplemux_handle_opens: "0.2.0/handles/purplemux",
    holder::an_older_holder_is_understood: "0.2.0/handles/terminal" "0.2.0/holder.jsonl",
    hooks::a_session_gets_back_its_checkpoint: "0.2.0/hooks/checkpoints" "0.2.0/hooks/compaction.json",
    hooks::the_status_lines_figures_nudge_once: "0.2.0/hooks/cache",
    hooks::a_hooks_entry_in_the_ledger_is_told_from_the_users: "0.2.0/ledger",
    hooks::kept_notes_are_cleared_unless_a_note_needs_them: "0.2.0/notes",
    hooks::three_agents_and_the_programs_copy_are_uninstalled: "0.2.0/home",
}
