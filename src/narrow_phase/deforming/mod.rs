//! Two elements of a deforming mesh, whose points move in straight lines.
