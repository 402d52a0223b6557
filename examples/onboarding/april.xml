<?xml version="1.0" encoding="UTF-8"?>
<Clinic>
  <Patient mrn="K-31962">
    <Surname>Quessel</Surname><Born>09/11/1946</Born><Sex>M</Sex>
    <Visit seen="11/04/2025 09:30" printed="11/04/2025 16:05" nurse="412">
      <WT>82.6</WT><BP posture="sitting">149/76</BP><BP posture="standing">128/72</BP><KR>221</KR>
    </Visit>
  </Patient>
  <Patient mrn="K-40275">
    <Surname>Orlandu</Surname><Born>17/02/1964</Born><Sex>F</Sex>
    <Visit seen="22/04/2025 09:30" printed="22/04/2025 16:05" nurse="412">
      <WT>64.0</WT><BP posture="sitting">118/72</BP><BP posture="standing">116/77</BP><KR>62</KR>
    </Visit>
  </Patient>
</Clinic>
