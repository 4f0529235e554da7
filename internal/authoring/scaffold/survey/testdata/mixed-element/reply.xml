<r><c><z>ON</z></c><c><z>
<s>TV</s>
</z></c><c><z>
<s>CD</s>OFF</z></c></r>
