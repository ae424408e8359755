// Package license says what licence servers have in use, and which of their checkouts belong to
// Seatgate's holders. It needs no cluster, and knows no vendor's syntax.
//
// Each vendor's report is read by a subpackage that exports a [Format], and package vendors lists
// them all. Package licfile reads licence files.
package license
