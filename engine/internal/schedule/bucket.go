package schedule

// bucket lists the bookings for one instant, in the order in which they were made. That order comes back each period,
// so an element's polls are evenly spaced, and a fleet's go through memory in the order in which it was filled.
type bucket struct {
	at          Instant
	first, last *Booking
	index       int // in the heap
}

func (list *bucket) append(b *Booking) {
	b.bucket, b.previous = list, list.last
	if list.last == nil {
		list.first = b
	} else {
		list.last.next = b
	}
	list.last = b
}

func (list *bucket) remove(b *Booking) {
	if b.previous == nil {
		list.first = b.next
	} else {
		b.previous.next = b.next
	}
	if b.next == nil {
		list.last = b.previous
	} else {
		b.next.previous = b.previous
	}
	b.bucket, b.previous, b.next = nil, nil, nil
}

// bucketHeap has the earliest bucket first.
type bucketHeap []*bucket

func (h bucketHeap) Len() int           { return len(h) }
func (h bucketHeap) Less(i, j int) bool { return h[i].at < h[j].at }
func (h bucketHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *bucketHeap) Push(x any) {
	b := x.(*bucket)
	b.index = len(*h)
	*h = append(*h, b)
}

func (h *bucketHeap) Pop() any {
	last := len(*h) - 1
	b := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return b
}
