"""Why a folder, a file or a part of one was not read."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

# Each has its sentence in bot/app/wording/unreadable.toml. Codes and the names of their details are stored, so never
# rename one.
Code = Literal[
    "password",
    "encrypted",
    "no_text",
    "unknown_encoding",
    "save_as",
    "unknown_format",
    "no_suffix",
    "no_table",
    "open_quote",
    "no_pages",
    "damaged",
    "not_markdown",
    "not_text",
    "not_html",
    "not_pdf",
    "not_docx",
    "not_pptx",
    "not_spreadsheet",
    "not_mail",
    "not_zip",
    "not_picture",
    "not_unpackable",
    "scan",
    "unnamed_glyphs",
    "blank_picture",
    "ocr_failed",
    "unclear_encoding",
    "stray_byte",
    "lost_characters",
    "not_doc",
    "not_ppt",
    "not_rtf",
    "not_open_document",
    "pictures",
    "equation",
    "tick_box",
    "struck_by_condition",
    "covered",
    "printed_across",
    "scanned_table",
    "chart",
    "embedded",
    "uncalculated",
    "filtered_rows",
    "too_large",
    "expands_too_far",
    "too_many_pages",
    "too_many_slides",
    "too_many_members",
    "too_many_cells",
    "too_many_characters",
    "inside_too_many",
    "too_deep",
    "out_of_memory",
    "out_of_time",
    "crashed",
    "system_error",
    "unopened",
    "name_not_utf8",
    "link_leads_out",
    "folder_missing",
    "folder_emptied",
    "token_missing",
    "token_malformed",
    "token_refused",
    "scope_missing",
    "forbidden",
    "not_found",
    "rate_limited",
    "unreachable",
    "service_error",
    "bad_reply",
    "login_page",
    "leads_away",
    "redirect_loop",
    "cut_short",
    "space_not_found",
    "space_not_open",
    "not_connected",
    "key_unreadable",
    "api_disabled",
    "not_a_folder",
    "not_shared",
    "sharing_hidden",
    "sharing_narrowed",
    "readers_in_doubt",
    "download_disabled",
    "own_source",
    "no_such_page",
    "needs_sign_in",
    "robots_forbid",
    "needs_scripts",
    "same_page",
    "no_pages_found",
    "too_many_addresses",
    "moved_away",
    "git_missing",
    "git_failed",
    "git_access",
    "git_moved",
    "no_such_branch",
    "no_such_folder",
    "lfs_pointer",
    "submodule",
    "members_left_out",
    "withheld_copy",
    "withheld_folder",
    "withheld_missing",
    "withheld_export",
    "needs_files_scope",
    "linked_file",
    "not_given",
    "too_many_attachments",
    "hidden_by_limit",
    "not_in_channel",
    "channel_not_found",
    "slack_refused",
    "stored_sentence",
]


@dataclass(frozen=True)
class Cause:
    code: Code
    details: dict[str, str | int] = field(default_factory=dict)
    """The values that its sentence names."""
    members: tuple[str, ...] = ()
    """The attachment or archive member that it is about, from the outermost in."""
    pages: tuple[int, ...] = ()
    """The pages that it is about, unless that is all of them."""

    @property
    def for_staff(self) -> "Cause":
        """Without the names of groups and accounts, or the instructions, that are for an admin."""
        is_for_admins = self.code in ("space_not_open", "sharing_narrowed", "sharing_hidden", "not_shared")
        return Cause("readers_in_doubt") if is_for_admins else self

    def inside(self, member: str) -> Self:
        return replace(self, members=(member, *self.members))
