# Hints at times, and at which of several times is that of measuring. The form is described in people.yaml.

time:
  en: date time datetime timestamp ts dt dtm dttm dtc tm at on when *date *dt moment epoch utc local unix stamp
  de: "*datum *zeit zeitpunkt *zeitpunkt zeitstempel am um dat"
  fr: heure horodatage le dh
  es: fecha* hora fec fh momento instante
  pt: data* horario em
  nl: "*tijd tijdstip *tijdstip op"
clock:
  en: time tm clock hhmm
  de: uhrzeit zeit *zeit uhr
  fr: heure
  es: hora
  pt: horario
  nl: tijd *tijd tijdstip
measuring:
  en: collect* answered bled seen coll draw drawn sampled sampling specimen measur* meas observ* obs taken performed acqui* effective captured assess* reading tested done scanned hookup examined weighed
  de: "*abnahme* abn entn *entnahme* mess* gemessen erhebung* erhoben durchgefuhrt durchfuhrung* ableitung* untersucht abgenommen gewogen"
  fr: prelev* prel mesur* realis* recueil releve effectue* acquisition pesee
  es: extraccion toma muestra medicion medida medido realiza* lectura extraid* tomad* adquisicion
  pt: coleta colheita recolha medicao afericao leitura coletad* colhid* aferid* aquisicao
  nl: afname* opgenomen meet* meting* gemeten uitgevoerd prik* afgenomen gewogen
specimen: {en: sample specimen, de: probe, fr: echantillon, es: muestra, pt: amostra, nl: monster}
request: {en: order request, de: auftrag anforderung, fr: demande, es: peticion solicitud, pt: pedido, nl: aanvraag}
occasion:
  en: exam* began visit* study test session encounter diagnosis procedure event service start* begin* onset scan
  de: untersuch* besuch* visite diagnose* behandlung* sitzung* op beginn*
  fr: seance consultation debut
  es: visita inici* prueba estudio sesion consulta inicio exploracion
  pt: exame atendimento sessao avaliacao
  nl: onderzoek* bezoek* aanvang
admission:
  en: admit* admission adm enrol* registration recorded registered
  de: aufnahme* erfasst erfassung*
  fr: entree inclusion enregistr*
  es: ingreso registro registrado
  pt: admissao internacao internamento registo
  nl: opname* registratie* geregistreerd
ending:
  en: end ended stop* finish* discharg* until
  de: ende *ende entlass* bis
  fr: fin sortie
  es: alta
  pt: fim termino
  nl: eind* ontslag*
paperwork:
  en: print* run frozen billed invoic* audit* receiv* recv rcvd receipt report* result* updat* modif* creat* export* generat* upload* download* sync* sign* verif* valid* approv* authori* releas* stored saved enter* entry charted transmi* sent submi* import* ordered order request* review* insert* edit* changed extract* logged analy* process* filed issued transfer* dictat*
  de: "*druck* bericht* eingang* *eingang befund* freigabe* freigegeben geandert anderung* erstell* angelegt ubertrag* ubermitt* gespeichert melde* auftrag* anforder* eingabe* vidier* gesendet versand* dokumentiert stand"
  fr: edition lu relu imprim* impression reception recu saisi* maj miseajour envoi envoye rendu demande prescription cree genere
  es: impres* emitid* recepcion recib* informe firma* actualiz* creacion creado genera* envio enviado solicitud peticion emision grabacion grabado volcado sincroniz* carga descarga
  pt: recebi* laud* rececao recepcao libera* laudo assina* atualiz* criacao criado gerado geracao emissao pedido solicitacao digita* lancamento
  nl: ontvang* gedeclareerd beoordeeld afdruk* afgedrukt aangemaakt aanmaak* gewijzigd wijzig* mutatie* autoris* geautoriseerd verzonden verzend* invoer* ingevoerd aanvraag* uitslag* rapport* opgeslagen gevalideerd verwerkt bijgewerkt
other day:
  en: next booked booking referred referral lastcontact due expir* calibrat* scheduled planned appointment previous prev prior lmp edd consent manufactur* install* maintenance qc lastqc serviced lastservice followupdue recall
  de: nachste* ablauf* verfall* kalibr* geplant* wiedervorstellung* vorwert* wartung* haltbar* eichung geeicht
  fr: prochain* ddr peremption etalonnage rdv precedent* anterior* prevu* calibr*
  es: proxim* fur fpp caducidad cita previst* calibra*
  pt: validade dum dpp agenda*
  nl: volgende verval* gepland* afspraak vorige ijking geijkt herhaaldatum
elapsed:
  en: elapsed offset since after relative rel from
  de: seit nach versatz
  fr: depuis apres decalage ecoule* delai
  es: desde tras transcurrid* desfase
  pt: apos decorrid*
  nl: sinds na verstreken
span:
  en: t time timepoint studyday
  de: zeit
  fr: temps
  es: tiempo
  pt: tempo
  nl: tijd
duration:
  en: duration dur length
  de: "*dauer"
  fr: duree
  es: duracion
  pt: duracao
  nl: "*duur"
zone:
  en: tz timezone zone utcoffset
  de: zeitzone
  fr: fuseau
  es: zonahoraria
  pt: fuso
  nl: tijdzone
year: {en: year yr yyyy y, de: jahr *jahr, fr: annee an, es: ano anio, nl: jaar *jaar}
month: {en: month mon mm m, de: monat *monat, fr: mois, es: mes, nl: maand *maand}
day: {en: day dd d, de: tag geburtstag, fr: jour, es: dia, nl: dag geboortedag}
hour: {en: hour hh h, de: stunde, fr: heure, es: hora, nl: uur}
minute: {en: minute min mi, es: minuto, nl: minuut}
