// Package vendors lists the licence servers whose reports can be read. To add one, write a package
// that exports a [license.Format], and name it here.
package vendors

import (
	"io"

	"seatgate.dev/seatgate/internal/license"
	"seatgate.dev/seatgate/internal/license/flexnet"
	"seatgate.dev/seatgate/internal/license/rlm"
)

var formats = []license.Format{flexnet.Format, rlm.Format}

// ReadStatus reads the reports of any of the vendors. Errors call the input name.
func ReadStatus(name string, r io.Reader) (*license.Status, error) {
	return license.ReadStatus(name, r, formats)
}
