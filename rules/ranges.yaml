# What is physically possible for each concept, in the concept's unit; null leaves an end open. A value outside is a
# violation and is left out of analyses, so nothing that is merely unusual belongs here. The limits are model-labelled.
# Differences and calculated values that can truly be negative (anion gap, base excess, LDL cholesterol) have none.

HeartRate: {possible: [0, 1000], basis: "A heart cannot beat in under 60 ms, which is less than one refractory period."}
RespiratoryRate: {possible: [0, null], basis: "The quantity cannot be negative."}
BodyTemperature: {possible: [0, 50], basis: "A body freezes below 0 Cel, and its proteins break down above 50 Cel."}
OxygenSaturation: {possible: [0, 100], basis: "A part of a whole lies between 0 and 100 %."}
InspiredOxygen: {possible: [0, 100], basis: "A part of a whole lies between 0 and 100 %."}
PainScore: {possible: [0, 10], basis: "The ends of the scale."}
GlasgowComaScore: {possible: [3, 15], basis: "The ends of the scale."}
SystolicBloodPressure: {possible: [0, 760], basis: "No heart adds a whole atmosphere to the pressure around it."}
DiastolicBloodPressure: {possible: [0, 760], basis: "No heart adds a whole atmosphere to the pressure around it."}
MeanBloodPressure: {possible: [0, 760], basis: "No heart adds a whole atmosphere to the pressure around it."}
BodyWeight: {possible: [0, 1000], basis: "Far above the heaviest person recorded."}
BodyHeight: {possible: [0, 300], basis: "Above the tallest person recorded."}
BodyMassIndex: {possible: [0, null], basis: "The quantity cannot be negative."}
BodySurfaceArea: {possible: [0, null], basis: "The quantity cannot be negative."}
HeadCircumference: {possible: [0, null], basis: "The quantity cannot be negative."}
WaistCircumference: {possible: [0, null], basis: "The quantity cannot be negative."}
Sodium: {possible: [0, null], basis: "The quantity cannot be negative."}
Potassium: {possible: [0, null], basis: "The quantity cannot be negative."}
Chloride: {possible: [0, null], basis: "The quantity cannot be negative."}
Bicarbonate: {possible: [0, null], basis: "The quantity cannot be negative."}
TotalCarbonDioxide: {possible: [0, null], basis: "The quantity cannot be negative."}
Calcium: {possible: [0, null], basis: "The quantity cannot be negative."}
IonizedCalcium: {possible: [0, null], basis: "The quantity cannot be negative."}
Magnesium: {possible: [0, null], basis: "The quantity cannot be negative."}
Phosphate: {possible: [0, null], basis: "The quantity cannot be negative."}
Creatinine: {possible: [0, null], basis: "The quantity cannot be negative."}
UreaNitrogen: {possible: [0, null], basis: "The quantity cannot be negative."}
Urea: {possible: [0, null], basis: "The quantity cannot be negative."}
EstimatedGFR: {possible: [0, null], basis: "The quantity cannot be negative."}
UricAcid: {possible: [0, null], basis: "The quantity cannot be negative."}
AlanineAminotransferase: {possible: [0, null], basis: "The quantity cannot be negative."}
AspartateAminotransferase: {possible: [0, null], basis: "The quantity cannot be negative."}
AlkalinePhosphatase: {possible: [0, null], basis: "The quantity cannot be negative."}
GammaGlutamylTransferase: {possible: [0, null], basis: "The quantity cannot be negative."}
Bilirubin: {possible: [0, null], basis: "The quantity cannot be negative."}
DirectBilirubin: {possible: [0, null], basis: "The quantity cannot be negative."}
Albumin: {possible: [0, null], basis: "The quantity cannot be negative."}
TotalProtein: {possible: [0, null], basis: "The quantity cannot be negative."}
Globulin: {possible: [0, null], basis: "The quantity cannot be negative."}
Glucose: {possible: [0, null], basis: "The quantity cannot be negative."}
HemoglobinA1c: {possible: [0, 100], basis: "A part of a whole lies between 0 and 100 %."}
Cholesterol: {possible: [0, null], basis: "The quantity cannot be negative."}
HDLCholesterol: {possible: [0, null], basis: "The quantity cannot be negative."}
Triglycerides: {possible: [0, null], basis: "The quantity cannot be negative."}
Hemoglobin: {possible: [0, null], basis: "The quantity cannot be negative."}
Hematocrit: {possible: [0, 100], basis: "A part of a whole lies between 0 and 100 %."}
RedCellCount: {possible: [0, null], basis: "The quantity cannot be negative."}
WhiteCellCount: {possible: [0, null], basis: "The quantity cannot be negative."}
PlateletCount: {possible: [0, null], basis: "The quantity cannot be negative."}
MeanCellVolume: {possible: [0, null], basis: "The quantity cannot be negative."}
MeanCellHemoglobin: {possible: [0, null], basis: "The quantity cannot be negative."}
MeanCellHemoglobinConcentration: {possible: [0, null], basis: "The quantity cannot be negative."}
RedCellDistributionWidth: {possible: [0, null], basis: "The quantity cannot be negative."}
MeanPlateletVolume: {possible: [0, null], basis: "The quantity cannot be negative."}
NeutrophilCount: {possible: [0, null], basis: "The quantity cannot be negative."}
LymphocyteCount: {possible: [0, null], basis: "The quantity cannot be negative."}
MonocyteCount: {possible: [0, null], basis: "The quantity cannot be negative."}
EosinophilCount: {possible: [0, null], basis: "The quantity cannot be negative."}
BasophilCount: {possible: [0, null], basis: "The quantity cannot be negative."}
NeutrophilPercent: {possible: [0, 100], basis: "A part of a whole lies between 0 and 100 %."}
LymphocytePercent: {possible: [0, 100], basis: "A part of a whole lies between 0 and 100 %."}
MonocytePercent: {possible: [0, 100], basis: "A part of a whole lies between 0 and 100 %."}
EosinophilPercent: {possible: [0, 100], basis: "A part of a whole lies between 0 and 100 %."}
BasophilPercent: {possible: [0, 100], basis: "A part of a whole lies between 0 and 100 %."}
ProthrombinTime: {possible: [0, null], basis: "The quantity cannot be negative."}
INR: {possible: [0, null], basis: "The quantity cannot be negative."}
PartialThromboplastinTime: {possible: [0, null], basis: "The quantity cannot be negative."}
ArterialPH: {possible: [0, 14], basis: "The ends of the pH scale in body fluids."}
ArterialOxygenPressure: {possible: [0, null], basis: "The quantity cannot be negative."}
ArterialCarbonDioxidePressure: {possible: [0, null], basis: "The quantity cannot be negative."}
Lactate: {possible: [0, null], basis: "The quantity cannot be negative."}
TroponinI: {possible: [0, null], basis: "The quantity cannot be negative."}
TroponinT: {possible: [0, null], basis: "The quantity cannot be negative."}
NTproBNP: {possible: [0, null], basis: "The quantity cannot be negative."}
CreatineKinase: {possible: [0, null], basis: "The quantity cannot be negative."}
LactateDehydrogenase: {possible: [0, null], basis: "The quantity cannot be negative."}
CReactiveProtein: {possible: [0, null], basis: "The quantity cannot be negative."}
Procalcitonin: {possible: [0, null], basis: "The quantity cannot be negative."}
Iron: {possible: [0, null], basis: "The quantity cannot be negative."}
Ferritin: {possible: [0, null], basis: "The quantity cannot be negative."}
TSH: {possible: [0, null], basis: "The quantity cannot be negative."}
FreeThyroxine: {possible: [0, null], basis: "The quantity cannot be negative."}
UrinePH: {possible: [0, 14], basis: "The ends of the pH scale in body fluids."}
UrineSpecificGravity: {possible: [0, 2], basis: "No urine is twice as dense as water."}
UrineAlbuminCreatinineRatio: {possible: [0, null], basis: "The quantity cannot be negative."}
