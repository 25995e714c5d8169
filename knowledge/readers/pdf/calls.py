"""The PDFium functions that are called for each character, run of text or point.

Most of a call through ctypes goes on checking its arguments and releasing the GIL. These do neither, so a pointer
must be given as a `Handle` or with `byref`, never as a number.
"""

import ctypes
from typing import Any

import pypdfium2.raw as pdfium


class Handle(ctypes.c_void_p):
    """As a result, a subclass stays a pointer, where `c_void_p` would become a number."""


def _quick(function: Any, result: Any = ctypes.c_int) -> Any:
    quick: Any = ctypes.cast(function, ctypes.PYFUNCTYPE(result))
    quick.argtypes = None
    return quick


code_of = _quick(pdfium.FPDFText_GetUnicode, ctypes.c_uint)
object_of = _quick(pdfium.FPDFText_GetTextObject, ctypes.c_void_p)
box_of = _quick(pdfium.FPDFText_GetLooseCharBox)
is_unnamed = _quick(pdfium.FPDFText_HasUnicodeMapError)
is_generated = _quick(pdfium.FPDFText_IsGenerated)

page_object = _quick(pdfium.FPDFPage_GetObject, Handle)
form_object = _quick(pdfium.FPDFFormObj_GetObject, Handle)
count_form_objects = _quick(pdfium.FPDFFormObj_CountObjects)
type_of = _quick(pdfium.FPDFPageObj_GetType)
matrix_of = _quick(pdfium.FPDFPageObj_GetMatrix)
bounds_of = _quick(pdfium.FPDFPageObj_GetBounds)
fill_colour = _quick(pdfium.FPDFPageObj_GetFillColor)
set_active = _quick(pdfium.FPDFPageObj_SetIsActive)
count_marks = _quick(pdfium.FPDFPageObj_CountMarks)
mark_of = _quick(pdfium.FPDFPageObj_GetMark, Handle)
mark_name = _quick(pdfium.FPDFPageObjMark_GetName)

font_of = _quick(pdfium.FPDFTextObj_GetFont, ctypes.c_void_p)
font_size = _quick(pdfium.FPDFTextObj_GetFontSize)
render_mode = _quick(pdfium.FPDFTextObj_GetTextRenderMode)

clip_of = _quick(pdfium.FPDFPageObj_GetClipPath, Handle)
count_clips = _quick(pdfium.FPDFClipPath_CountPaths)
count_clip_segments = _quick(pdfium.FPDFClipPath_CountPathSegments)
clip_segment = _quick(pdfium.FPDFClipPath_GetPathSegment, Handle)

draw_mode = _quick(pdfium.FPDFPath_GetDrawMode)
count_segments = _quick(pdfium.FPDFPath_CountSegments)
path_segment = _quick(pdfium.FPDFPath_GetPathSegment, Handle)
segment_type = _quick(pdfium.FPDFPathSegment_GetType)
point_of = _quick(pdfium.FPDFPathSegment_GetPoint)
