<?xml version="1.0" encoding="UTF-8"?>
<Clinic>
  <Patient mrn="K-20417">
    <Surname>Varnholt</Surname><Born>23/04/1958</Born><Sex>F</Sex>
    <Visit seen="03/03/2025 09:30" printed="03/03/2025 16:05" nurse="412">
      <WT>71.4</WT><BP posture="sitting">138/84</BP><BP posture="standing">131/86</BP><KR>97</KR>
    </Visit>
    <Visit seen="24/03/2025 09:30" printed="24/03/2025 16:05" nurse="412">
      <WT>70.9</WT><BP posture="sitting">135/82</BP><BP posture="standing">127/83</BP><KR>104</KR>
    </Visit>
  </Patient>
  <Patient mrn="K-31962">
    <Surname>Quessel</Surname><Born>09/11/1946</Born><Sex>M</Sex>
    <Visit seen="14/03/2025 09:30" printed="14/03/2025 16:05" nurse="412">
      <WT>-9</WT><BP posture="sitting">152/78</BP><BP posture="standing">133/74</BP><KR>186</KR>
    </Visit>
  </Patient>
  <Patient mrn="K-18833">
    <Surname>Tamberg</Surname><Born>30/07/1971</Born><Sex>M</Sex>
    <Visit seen="19/03/2025 09:30" printed="19/03/2025 16:05" nurse="412">
      <WT>88.2</WT><BP posture="sitting">126/80</BP><BP posture="standing">124/85</BP><KR>79</KR>
    </Visit>
  </Patient>
</Clinic>
