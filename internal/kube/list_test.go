package kube

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	v1 "seatgate.dev/seatgate/api/v1"
)

func podList(pods, podBytes int) *corev1.PodList {
	list := &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "7", Continue: "next"}}
	for i := range pods {
		list.Items = append(list.Items, corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: strings.Repeat("p", i+1)},
			Status:     corev1.PodStatus{Message: strings.Repeat("x", podBytes)},
		})
	}
	return list
}

func inEachEncoding(t *testing.T, list *corev1.PodList, test func(t *testing.T, data []byte)) {
	for _, mediaType := range []string{runtime.ContentTypeProtobuf, runtime.ContentTypeJSON} {
		t.Run(mediaType, func(t *testing.T) {
			info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
			data, err := runtime.Encode(scheme.Codecs.EncoderForVersion(info.Serializer, corev1.SchemeGroupVersion), list)
			if err != nil {
				t.Fatal(err)
			}
			test(t, data)
		})
	}
}

func newPod() *corev1.Pod { return &corev1.Pod{} }

func decodePods(r io.Reader) (list *corev1.PodList, err error) {
	list = &corev1.PodList{}
	list.ListMeta, err = DecodeList(r, newPod, func(pod *corev1.Pod) { list.Items = append(list.Items, *pod) })
	return list, err
}

func TestAListIsDecodedAsItWasEncoded(t *testing.T) {
	for _, want := range []*corev1.PodList{podList(0, 0), podList(1, 0), podList(5, 10_000)} {
		inEachEncoding(t, want, func(t *testing.T, data []byte) {
			got, err := decodePods(iotest.OneByteReader(bytes.NewReader(data)))
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("%v (-want +got):\n%s", err, diff)
			}
		})
	}
}

// A recount that missed a holder would give its seats away.
func TestAListThatIsCutShortNeverPassesForAShorterOne(t *testing.T) {
	want := podList(3, 200)
	inEachEncoding(t, want, func(t *testing.T, data []byte) {
		for n := range data {
			if got, err := decodePods(bytes.NewReader(data[:n])); err == nil && !cmp.Equal(want, got) {
				t.Errorf("%d of %d bytes passed for a list of %d", n, len(data), len(got.Items))
			}
		}
	})
}

func TestAnItemIsVisitedBeforeTheRestIsRead(t *testing.T) {
	const pods, podBytes = 20, 100_000
	inEachEncoding(t, podList(pods, podBytes), func(t *testing.T, data []byte) {
		r, visited := bytes.NewReader(data), 0
		_, err := DecodeList(r, newPod, func(*corev1.Pod) {
			if visited++; len(data)-r.Len() > (visited+3)*podBytes {
				t.Errorf("%d bytes were read for %d pods", len(data)-r.Len(), visited)
			}
		})
		if err != nil || visited != pods {
			t.Errorf("visited %d pods: %v", visited, err)
		}
	})
}

func TestWhatIsNoListIsAnError(t *testing.T) {
	for _, body := range []string{"<html>", "null", "{}", `{"kind": "Status"}`, "k8s\x00\x08\x01", "k8s\x00\x12\x06\x12\xff\xff\xff\xff\x0f"} {
		if _, err := decodePods(strings.NewReader(body)); err == nil {
			t.Errorf("%q passed for a list", body)
		}
	}
}

func TestOnlyBuiltInKindsAreAskedForInProtobuf(t *testing.T) {
	if pods, claims := ListContentTypes(newPod()), ListContentTypes(&v1.SeatClaim{}); !strings.Contains(pods, "protobuf") || claims != runtime.ContentTypeJSON {
		t.Errorf("got %q for pods and %q for claims", pods, claims)
	}
}
