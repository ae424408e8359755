package kube

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/json"
)

// A protobuf list is a prefix and a runtime.Unknown, whose raw field is the list. Every kind of list
// numbers its fields alike.
const (
	protobufPrefix = "k8s\x00"
	rawField       = 2
	metadataField  = 1
	itemsField     = 2

	lengthDelimited = 2
	// maxItemBytes is far over what etcd stores, so only a corrupt length reaches it.
	maxItemBytes = 64 << 20
)

type protobufMessage interface{ Unmarshal([]byte) error }

// ListContentTypes is the Accept header for a list of such objects that DecodeList is to read.
func ListContentTypes(object runtime.Object) string {
	switch object.(type) {
	case *metav1.PartialObjectMetadata:
		const asMetadata = ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
		return runtime.ContentTypeProtobuf + asMetadata + "," + runtime.ContentTypeJSON + asMetadata
	case protobufMessage:
		return runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	}
	return runtime.ContentTypeJSON
}

// DecodeList visits each item of a list, in protobuf or JSON, as it arrives. A page is limited in
// items and not in bytes, so client-go, which decodes it whole, may need gigabytes for one.
// After an error, the items that were visited are not the whole list.
func DecodeList[O runtime.Object](body io.Reader, blank func() O, visit func(O)) (metav1.ListMeta, error) {
	var metadata metav1.ListMeta
	item := func(decode func(into any) error) error {
		object := blank()
		err := decode(object)
		if err == nil {
			visit(object)
		}
		return err
	}
	r, decodeList := bufio.NewReader(body), decodeJSONList
	if prefix, _ := r.Peek(len(protobufPrefix)); string(prefix) == protobufPrefix {
		decodeList = decodeProtobufList
	}
	if err := decodeList(r, &metadata, item); err != nil {
		return metadata, fmt.Errorf("reading a list: %w", err)
	}
	if metadata.ResourceVersion == "" {
		return metadata, errors.New("reading a list: it has no resourceVersion")
	}
	return metadata, nil
}

// itemFunc takes the next item of a list, which decode reads into an empty object.
type itemFunc func(decode func(into any) error) error

func decodeJSONList(r *bufio.Reader, metadata *metav1.ListMeta, item itemFunc) error {
	decoder := json.NewDecoderCaseSensitivePreserveInts(r)
	return eachElement(decoder, func() error {
		switch key, err := decoder.Token(); {
		case err != nil:
			return err
		case key == "metadata":
			return decoder.Decode(metadata)
		case key == "items":
			return eachElement(decoder, func() error { return item(decoder.Decode) })
		}
		return decoder.Decode(new(any))
	})
}

// eachElement calls read for each element of the JSON object or array that comes next. Null has none.
func eachElement(decoder json.Decoder, read func() error) error {
	if open, err := decoder.Token(); err != nil || open == nil {
		return err
	}
	for decoder.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := decoder.Token() // A list that was cut short fails here, for lack of its closing bracket.
	return err
}

func decodeProtobufList(r *bufio.Reader, metadata *metav1.ListMeta, item itemFunc) error {
	if _, err := r.Discard(len(protobufPrefix)); err != nil {
		return err
	}
	return eachField(r, func(number uint64, list *io.LimitedReader) error {
		if number != rawField {
			return nil
		}
		return eachField(bufio.NewReader(list), func(number uint64, value *io.LimitedReader) error {
			switch number {
			case metadataField:
				return unmarshal(value, metadata)
			case itemsField:
				return item(func(into any) error { return unmarshal(value, into) })
			}
			return nil
		})
	})
}

// eachField calls read for each field of a protobuf message, and skips what read leaves of it.
func eachField(r *bufio.Reader, read func(number uint64, value *io.LimitedReader) error) error {
	for {
		tag, err := binary.ReadUvarint(r)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		length, err := binary.ReadUvarint(r)
		if err != nil {
			return err
		}
		value := &io.LimitedReader{R: r, N: int64(length)}
		if tag&7 != lengthDelimited || value.N < 0 {
			return fmt.Errorf("protobuf field %d is not a message or a string", tag>>3)
		}
		if err := read(tag>>3, value); err != nil {
			return err
		}
		// This also fails if the field was cut short.
		if _, err := r.Discard(int(value.N)); err != nil {
			return err
		}
	}
}

func unmarshal(value *io.LimitedReader, into any) error {
	message, ok := into.(protobufMessage)
	if !ok || value.N > maxItemBytes {
		return fmt.Errorf("cannot read %d bytes of protobuf as a %T", value.N, into)
	}
	data := make([]byte, value.N)
	if _, err := io.ReadFull(value, data); err != nil {
		return err
	}
	return message.Unmarshal(data)
}
